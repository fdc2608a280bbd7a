"""TF-IDF and a logistic regression for each label, over the few terms that the label kept."""

import numpy as np
from numpy.typing import NDArray

from epicrisis_coding.classifiers.classification import Classification, Clue
from epicrisis_coding.classifiers.terms import find_terms
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import open_graph

GRAPH, ARRAYS = "linear.onnx", "linear.npz"


class LinearModel:
    device = "cpu"

    def __init__(self, bundle: Bundle) -> None:
        self._session = open_graph(bundle, GRAPH)
        with np.load(bundle.file(ARRAYS)) as arrays:
            self._hashes, self._biases = arrays["hashes"], arrays["biases"]
            # For each label: its terms' places among the hashes, and their weights with the IDF in them.
            self._terms, self._weights = arrays["terms"], arrays["weights"].astype(np.float32)

    def classify(self, text: str, among: NDArray[np.int64] | slice = slice(None)) -> Classification:
        """Labels that are not `among` those wanted score 0."""
        found = find_terms(text)
        places = self._hashes.searchsorted(found.hashes)
        known = self._hashes.take(places, mode="clip") == found.hashes
        places, spans = places[known], found.spans[known]
        frequencies = np.zeros(len(self._hashes), np.float32)
        frequencies[places] = found.frequencies[known]
        rows = {"terms": self._terms[among], "weights": self._weights[among], "biases": self._biases[among]}
        scores = np.zeros(len(self._biases), np.float32)
        [scores[among]] = self._session.run(None, {"frequencies": frequencies, **rows})

        def clues(label: int) -> list[Clue]:
            terms = self._terms[label]
            gains = self._weights[label] * frequencies[terms]
            where = spans[places.searchsorted(terms[gains > 0])].tolist()
            return [Clue(gain, *span) for gain, span in zip(gains[gains > 0].tolist(), where, strict=True)]

        return Classification(scores, clues)
