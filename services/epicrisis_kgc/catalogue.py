"""The graphs that are served. The default one loads at its first use."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from epicrisis_kgc.graph import Graph
from epicrisis_kgc.predictor import Predictor
from epicrisis_shared.bundle import Bundle, Manifest, write_bundle
from epicrisis_shared.cache import CacheSettings, cached_bundle
from epicrisis_shared.errors import BundleError, ConfigurationError, InvalidRequestError

DEFAULT_BUNDLE = Path(__file__).parent / "bundle"
DEFAULT_NAME = "hpo"


class Catalogue:
    def __init__(self, given: Sequence[Bundle], settings: CacheSettings) -> None:
        self._settings = settings
        self._open = {bundle.manifest.name: open_predictor(bundle, settings) for bundle in given}
        if len(self._open) < len(given):
            raise ConfigurationError("Two graphs have the same name. Train one with another --name.")
        self._given = list(self._open)
        self.bundles = {bundle.manifest.name: bundle for bundle in given}
        if DEFAULT_NAME not in self.bundles:
            self.bundles[DEFAULT_NAME] = Bundle.open(DEFAULT_BUNDLE)
        self._loading = Lock()

    def select(self, name: str | None) -> Predictor:
        """Without a name: the only graph that was given, or the default one if none was."""
        if name is None and len(self._given) <= 1:
            name = next(iter(self._given), DEFAULT_NAME)
        if name not in self.bundles:
            raise InvalidRequestError(f"graph: Name one of those served: {', '.join(self.bundles)}.")
        if name not in self._open:
            with self._loading:
                if name not in self._open:
                    self._open[name] = open_predictor(self.bundles[name], self._settings)
        return self._open[name]


def open_predictor(bundle: Bundle, settings: CacheSettings) -> Predictor:
    """The default bundle holds only a model, and the fingerprint of its graph."""
    if (fingerprint := bundle.manifest.settings.get("packaged_graph")) is None:
        return Predictor(bundle, Graph.load(bundle), settings.threads)

    def write(folder: Path) -> Manifest:
        from epicrisis_kgc.hpo import read_hpo

        graph, _ = read_hpo()
        if graph.fingerprint() != fingerprint:
            raise BundleError(f"{bundle.folder} was trained on another release of HPO. Reinstall Epicrisis.")
        with write_bundle(
            folder, Manifest(task="graph", name=DEFAULT_NAME, languages=[], labels=[])
        ) as draft:
            graph.save(draft.folder)
        return draft.manifest

    return Predictor(
        bundle, Graph.load(cached_bundle(settings.cache_dir, "graph", fingerprint, write)), settings.threads
    )
