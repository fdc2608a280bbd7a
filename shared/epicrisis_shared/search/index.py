"""A memory-mapped index of names. A name is known by its row, which it shares with others of its key."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from marisa_trie import Trie

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.search.ngrams import NgramIndex, save_ngrams
from epicrisis_shared.search.vectors import VectorIndex, Vectors, save_vectors

_KEYS = "keys.marisa"
_NEIGHBOURS = 10


class Neighbour(NamedTuple):
    row: int
    key: str
    spelling: float
    meaning: float


class NameIndex:
    def __init__(self, bundle: Bundle) -> None:
        self.keys = map_trie(bundle, _KEYS)
        self._ngrams, self._vectors = NgramIndex(bundle), VectorIndex(bundle)

    def neighbours(
        self, keys: Sequence[str], vectors: Vectors, count: int = _NEIGHBOURS, everyday: Vectors | None = None
    ) -> Iterator[list[Neighbour]]:
        """For each phrase, its nearest names by either measure, each rated by both."""
        found = zip(self._ngrams.near(keys, count), self._vectors.near(vectors, count), strict=True)
        groups = [sorted({*spelt, *meant}) for spelt, meant in found]
        rows = [row for group in groups for row in group]
        askers = np.repeat(np.arange(len(keys)), list(map(len, groups)))
        names = list(map(self.keys.restore_key, rows))
        spelling = self._ngrams.similarity(keys, names, askers).tolist()
        meaning = self._vectors.similarity(vectors[askers], rows, everyday).tolist()
        rated = map(Neighbour, rows, names, spelling, meaning, strict=True)
        for group in groups:
            yield [next(rated) for _ in group]


def save_index(folder: Path, names: Mapping[str, str], embedder: Embedder) -> list[str]:
    """Takes a name for each key, and gives the keys in the order of their rows."""
    trie = Trie(names)
    trie.save(str(folder / _KEYS))
    keys = sorted(names, key=trie.key_id)
    save_ngrams(folder, keys)
    save_vectors(folder, [names[key] for key in keys], embedder.embed)
    return keys


def map_trie(bundle: Bundle, name: str) -> Trie:
    return Trie().mmap(str(bundle.file(name)))
