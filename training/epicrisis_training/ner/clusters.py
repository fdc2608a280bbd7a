"""Clusters of word vectors, which tell a small encoder what kind of word a rare word is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize, scale

from epicrisis_shared.errors import DataError
from epicrisis_shared.tagging.decoding import Floats

_CLUSTERS, _WIDTH = 1024, 64
_ONE_WORD = re.compile(r"[A-ZÀ-ÖØ-Þ]*[a-zß-öø-ÿ]*")


@dataclass(frozen=True)
class Clusters:
    columns: list[dict[str, int]]
    """For each file, the clusters of its small and of its capitalised words: `baker` is not `Baker`."""
    centres: Floats
    """A row a cluster, after a row of zeros for no cluster."""


def cluster_words(files: Sequence[tuple[Path, int]], seed: int) -> Clusters:
    """Takes each file with the number of its commonest words to use."""
    columns, centres = [], [np.zeros((1, _WIDTH), np.float32)]
    for path, limit in files:
        words, vectors = _read(path, limit)
        points = PCA(_WIDTH - 1, random_state=seed).fit_transform(normalize(vectors))
        # How common a word is counts as one more dimension.
        points = np.column_stack([normalize(points), 0.2 * scale(np.log(np.arange(len(words)) + 100))])
        means = MiniBatchKMeans(min(_CLUSTERS, len(words)), batch_size=8192, random_state=seed).fit(points)
        numbers = (means.labels_ + sum(map(len, centres))).tolist()
        for small in (True, False):
            columns.append(
                {word: n for word, n in zip(words, numbers, strict=True) if word.islower() == small}
            )
        centres.append(means.cluster_centers_.astype(np.float32))
    return Clusters(columns, np.concatenate(centres))


def _read(path: Path, limit: int) -> tuple[list[str], Floats]:
    try:
        with np.load(path) as arrays:
            words = arrays["words"].item().split("\n")
            rows = [row for row, word in enumerate(words) if word and _ONE_WORD.fullmatch(word)][:limit]
            return [words[row] for row in rows], arrays["vectors"][rows]
    except (OSError, KeyError, ValueError, IndexError) as error:
        raise DataError(f"{path} is not a file of word vectors: {error}") from None
