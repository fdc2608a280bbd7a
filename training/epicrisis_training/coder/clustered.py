"""The X-Transformer scheme: cluster the labels, match a note to clusters, and rank within them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from epicrisis_coding.classifiers.clustered import CLUSTERS
from epicrisis_shared.bundle import Bundle
from epicrisis_training.coder.clustering import cluster_labels
from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.linear import LinearCoder
from epicrisis_training.coder.recipe import Recipe
from epicrisis_training.coder.titles import CodeTable
from epicrisis_training.coder.transformer import TransformerCoder


class ClusteredCoder:
    def __init__(self, recipe: Recipe, dataset: Dataset) -> None:
        self.recipe, self.dataset = recipe, dataset
        self.ranker = LinearCoder(recipe, dataset)
        self.clusters = cluster_labels(self.ranker.tf_idf, dataset, recipe)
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
