"""Groups labels whose notes are alike."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.recipe import Recipe

_TERMS, _ROUNDS = 20_000, 8
_PARENT_WEIGHT = 0.5


def cluster_labels(tf_idf: sparse.csr_array, dataset: Dataset, recipe: Recipe) -> NDArray[np.int32]:
    """A label is the sum of its notes' TF-IDF, with its parent as one more term."""
    commonest = np.argsort(-np.bincount(tf_idf.indices), kind="stable")[:_TERMS]
    words = normalize(dataset.targets(dataset.with_titles).T @ normalize(tf_idf[:, commonest]))
    _, families = np.unique([dataset.table.parents.get(c, c) for c in dataset.labels], return_inverse=True)
    parents = _one_hot(families)[:, np.bincount(families) > 1]
    vectors = normalize(sparse.hstack([words, _PARENT_WEIGHT * parents], format="csr"))
    return _spherical_k_means(vectors, math.ceil(len(dataset.labels) / recipe.clusters.size), recipe.seed)


def _spherical_k_means(vectors: sparse.csr_array, count: int, seed: int) -> NDArray[np.int32]:
    """On wide sparse rows scikit-learn's KMeans is far slower, and its bisecting one far worse."""
    centres = vectors[np.random.default_rng(seed).choice(vectors.shape[0], count, replace=False)]
    for _ in range(_ROUNDS):
        # Renumbered, since a centre may win no label.
        _, clusters = np.unique((vectors @ centres.T.toarray()).argmax(1), return_inverse=True)
        centres = normalize(_one_hot(clusters).T @ vectors)
    return np.asarray(clusters, np.int32)


def _one_hot(columns: NDArray[np.int64]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(columns), np.float32), (np.arange(len(columns)), columns)))
