"""TF-IDF and a logistic regression for each label.

A label sees only the terms most correlated with it, scaled by that correlation. That keeps the bundle small
and each regression tiny, and suits codes, which a few words decide.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from scipy import sparse

from epicrisis_coding.classifiers.classification import Floats
from epicrisis_coding.classifiers.linear import ARRAYS, GRAPH
from epicrisis_coding.classifiers.terms import find_terms
from epicrisis_shared.bundle import Bundle
from epicrisis_training.coder.association import associated_terms
from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.logistic import Doubles, regress
from epicrisis_training.coder.recipe import Recipe

_GRAPH = """
<ir_version: 10, opset_import: ["": 21]>
linear (
    float[known] frequencies, int32[labels, kept] terms, float[labels, kept] weights, float[labels] biases
) => (float[labels] scores) {
    each_label = Constant <value_ints = [1]> ()
    found = Gather(frequencies, terms)
    gains = Mul(found, weights)
    sums = ReduceSum <keepdims = 0> (gains, each_label)
    logits = Add(sums, biases)
    scores = Sigmoid(logits)
}
"""
# Brings the IDF of a middling term to about 1.
_IDF_SCALE = 0.2


class LinearCoder:
    def __init__(self, recipe: Recipe, dataset: Dataset) -> None:
        self.settings, self.targets = recipe.linear, dataset.targets(dataset.with_titles)
        found = [find_terms(note.text) for note in dataset.with_titles]
        self.hashes, columns, notes_with = np.unique(
            np.concatenate([terms.hashes for terms in found]), return_inverse=True, return_counts=True
        )
        self.idf = (_IDF_SCALE * (1 + np.log((len(found) + 1) / (notes_with + 1)))).astype(np.float32)
        values = np.concatenate([terms.frequencies for terms in found]) * self.idf[columns]
        starts = np.cumulative_sum([len(terms.hashes) for terms in found], include_initial=True)
        self.tf_idf = sparse.csr_array((values, columns, starts), (len(found), len(self.hashes)))
        self.terms = np.zeros((len(dataset.labels), self.settings.terms), np.int64)
        self.weights = np.zeros(self.terms.shape, np.float16)
        self.biases = np.zeros(len(dataset.labels), np.float32)

    def fit(self, checkpoint: Path) -> None:
        self.fit_among(lambda label: np.ones(self.tf_idf.shape[0], bool))

    def fit_among(self, notes_for: Callable[[int], NDArray[np.bool]]) -> None:
        """`notes_for` marks the notes that a label learns from."""
        by_term, by_label = self.tf_idf.tocsc(), self.targets.tocsc()
        positives = np.split(by_label.indices, by_label.indptr[1:-1])
        chosen = associated_terms(self.tf_idf, self.targets, self.settings.terms)
        for label, (terms, correlations) in enumerate(chosen):
            scales = correlations**2
            weights, self.biases[label] = self._regress(
                by_term[:, terms], scales, positives[label], notes_for(label)
            )
            self.terms[label, : len(terms)] = terms
            self.weights[label, : len(terms)] = weights * scales * self.idf[terms]

    def export(self, draft: Bundle) -> None:
        used, places = np.unique(self.terms, return_inverse=True)
        arrays: dict[str, Any] = {
            "terms": places.astype(np.int32),
            "weights": self.weights,
            "biases": self.biases,
        }
        np.savez_compressed(draft.folder / ARRAYS, allow_pickle=False, hashes=self.hashes[used], **arrays)
        onnx.save(onnx.parser.parse_model(_GRAPH), draft.folder / GRAPH)

    def _regress(
        self, columns: sparse.csc_array, scales: Floats, positives: NDArray[np.int32], among: NDArray[np.bool]
    ) -> tuple[Doubles, float]:
        entries = columns.tocoo()
        inside = among[entries.row]
        notes = np.union1d(entries.row[inside], positives)
        # Negatives with none of the terms are all alike, so one last row stands for them, and for one more.
        rows = np.zeros((len(notes) + 1, len(scales) + 1))
        rows[notes.searchsorted(entries.row[inside]), entries.col[inside]] = entries.data[inside]
        rows[:, :-1] *= scales
        rows[:, -1] = 1
        counts = np.append(np.ones(len(notes)), np.count_nonzero(among) - len(notes) + 1)
        weights = regress(rows, np.append(np.isin(notes, positives), False), counts, self.settings.cost)
        return weights[:-1], weights[-1]
