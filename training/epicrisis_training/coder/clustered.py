"""The X-Transformer scheme: cluster the labels, match a note to clusters, and rank within them."""

import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import BisectingKMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from epicrisis_coding.classifiers.clustered import CLUSTERS
from epicrisis_shared.bundle import Bundle
from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.linear import LinearCoder
from epicrisis_training.coder.recipe import Recipe
from epicrisis_training.coder.titles import CodeTable
from epicrisis_training.coder.transformer import TransformerCoder

_TERMS, _DIMENSIONS = 50_000, 128


class ClusteredCoder:
    def __init__(self, recipe: Recipe, dataset: Dataset) -> None:
        self.recipe, self.dataset = recipe, dataset
        self.ranker = LinearCoder(recipe, dataset)
        self.clusters = self._cluster()
        self.matcher = TransformerCoder(recipe, self._coded_by_cluster())

    def fit(self, checkpoint: Path) -> None:
        self.matcher.fit(checkpoint)
        # A ranker learns from the notes of its cluster, and from those that the matcher will send it wrongly.
        sent = np.zeros((len(self.matcher.dataset.labels), len(self.dataset.with_titles)), bool)
        notes, labels = self.ranker.targets.nonzero()
        sent[self.clusters[labels], notes] = True
        for note, logits in enumerate(map(self.matcher.predict, self.matcher.windows)):
            sent[np.argsort(-logits)[: self.recipe.clusters.beam], note] = True
        self.ranker.fit_among(lambda label: sent[self.clusters[label]])

    def export(self, draft: Bundle) -> None:
        draft.manifest.settings["beam"] = self.recipe.clusters.beam
        np.save(draft.folder / CLUSTERS, self.clusters)
        self.ranker.export(draft)
        self.matcher.export(draft)

    def _cluster(self) -> NDArray[np.int32]:
        """A label is the sum of its notes' TF-IDF, drawn towards the other children of its parent."""
        tf_idf, labels, seed = self.ranker.tf_idf, self.dataset.labels, self.recipe.seed
        commonest = np.argsort(-np.bincount(tf_idf.indices), kind="stable")[:_TERMS]
        notes, scales, _ = randomized_svd(
            normalize(tf_idf[:, commonest]), _DIMENSIONS, n_iter=2, random_state=seed
        )
        vectors = normalize(self.ranker.targets.T @ (notes * scales))
        _, families = np.unique([self.dataset.table.parents.get(c, c) for c in labels], return_inverse=True)
        members = sparse.csr_array((np.ones(len(labels)), (families, np.arange(len(labels)))))
        vectors = normalize(vectors + normalize(members @ vectors)[families])
        # Labels that only ever come together are one point, which could not be split.
        vectors += np.random.default_rng(seed).normal(0, 1e-3, vectors.shape)
        count = math.ceil(len(labels) / self.recipe.clusters.size)
        tree = BisectingKMeans(count, bisecting_strategy="largest_cluster", random_state=seed)
        return np.unique(tree.fit_predict(vectors), return_inverse=True)[1].astype(np.int32)

    def _coded_by_cluster(self) -> Dataset:
        dataset = self.dataset
        cluster_of = dict(zip(dataset.labels, map(str, self.clusters), strict=True))
        titles: dict[str, str] = defaultdict(str)
        for label in filter(dataset.table.titles.__contains__, dataset.labels):
            titles[cluster_of[label]] += f"{dataset.table.titles[label]}\n"
        return replace(
            dataset,
            train=[note._replace(codes=[cluster_of[code] for code in note.codes]) for note in dataset.train],
            dev=[],
            labels=list(map(str, range(self.clusters.max() + 1))),
            table=CodeTable(dict(titles)),
        )
