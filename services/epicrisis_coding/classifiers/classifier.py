"""Opens a coder's bundle as the kind of model that its manifest names."""

import json

from epicrisis_coding.classifiers.classification import Classification, Model
from epicrisis_coding.classifiers.clustered import ClusteredModel
from epicrisis_coding.classifiers.ensemble import EnsembleModel, member_bundles
from epicrisis_coding.classifiers.linear import LinearModel
from epicrisis_coding.classifiers.windowed import WindowedModel
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import BundleError
from epicrisis_shared.runner import RunnerSettings

TASK = "coder"
CODES = "codes.json"


class Classifier:
    """A coder's bundle, ready to run from any number of threads."""

    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        self.manifest = bundle.manifest
        if self.manifest.task != TASK:
            raise BundleError(f"{bundle.folder} is a {self.manifest.task} bundle, not a coder's.")
        self._model = _open_model(bundle, settings)
        self.device = self._model.device
        self.threshold: float = self.manifest.settings["threshold"]
        codes = json.loads(bundle.file(CODES).read_bytes())
        self.titles: dict[str, str] = codes["titles"]
        self.parents: dict[str, str] = codes["parents"]

    def classify(self, text: str) -> Classification:
        """`text` is normalised already."""
        return self._model.classify(text)


def _open_model(bundle: Bundle, settings: RunnerSettings) -> Model:
    match kind := bundle.manifest.settings.get("model"):
        case "linear":
            return LinearModel(bundle)
        case "transformer" | "clstm" | "slstm":
            return WindowedModel(bundle, settings)
        case "x-transformer":
            return ClusteredModel(bundle, settings)
        case "ensemble":
            first, second = (_open_model(member, settings) for member in member_bundles(bundle))
            return EnsembleModel(first, second, bundle.manifest.settings["weight"])
    raise BundleError(f"{bundle.folder} holds a kind of coder that this release cannot run: {kind}.")
