"""The X-Transformer scheme: a transformer picks clusters of labels, and linear models rank within them."""

import numpy as np

from epicrisis_coding.classifiers.classification import Classification
from epicrisis_coding.classifiers.linear import LinearModel
from epicrisis_coding.classifiers.windowed import WindowedModel
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import RunnerSettings

CLUSTERS = "clusters.npy"


class ClusteredModel:
    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        self._matcher, self._ranker = WindowedModel(bundle, settings), LinearModel(bundle)
        self._clusters, self._beam = np.load(bundle.file(CLUSTERS)), bundle.manifest.settings["beam"]
        self.device = self._matcher.device

    def classify(self, text: str) -> Classification:
        matched = self._matcher.classify(text)
        ranked = self._ranker.classify(
            text, np.flatnonzero(np.isin(self._clusters, matched.best(self._beam)))
        )
        return Classification(
            ranked.scores * matched.scores[self._clusters],
            lambda label: ranked.clues(label) or matched.clues(self._clusters[label]),
        )
