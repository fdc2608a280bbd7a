"""Approximate string matching: an inverted index of character trigrams, weighted by their rarity."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.search.arrays import Rows, map_array, save_rows

Ints = NDArray[np.int64]

_BITS = 18
_GRAMS = 1 << _BITS
_KEYS_AT_ONCE = 100_000
# As in CPMerge, only a query's shortest lists are merged, and the keys found there are then verified.
_FEWEST_LISTS, _MOST_POSTINGS = 3, 5000


class NgramIndex:
    def __init__(self, bundle: Bundle) -> None:
        self._postings = Rows(bundle, "trigrams")
        self._sizes = map_array(bundle, "trigram-counts")
        self._weights = map_array(bundle, "trigram-weights")

    def near(self, queries: Sequence[str], count: int) -> list[list[int]]:
        """For each query, the rows of up to `count` keys that share its rarest trigrams."""
        rows, grams = np.divmod(_trigrams(queries), _GRAMS)
        starts, ends = self._postings.starts[grams], self._postings.starts[grams + 1]
        order = np.lexsort((ends - starts, rows))
        order = order[ends[order] > starts[order]]
        lists: list[list[NDArray[np.int32]]] = [[] for _ in queries]
        merged = [0] * len(queries)
        for row, start, end in zip(*(part[order].tolist() for part in (rows, starts, ends)), strict=True):
            merged[row] += end - start
            if merged[row] <= _MOST_POSTINGS or len(lists[row]) < _FEWEST_LISTS:
                lists[row].append(self._postings.values[start:end])
        return [
            self._most_shared(each, len(query), count) for query, each in zip(queries, lists, strict=True)
        ]

    def similarity(self, queries: Sequence[str], keys: Sequence[str], askers: Ints) -> NDArray[np.float64]:
        """The cosine of each key with the query whose number `askers` gives."""
        asked = _trigrams(queries)
        rows, grams = np.divmod(_trigrams(keys), _GRAMS)
        wanted = askers[rows] * _GRAMS + grams
        shared = asked.take(asked.searchsorted(wanted), mode="clip") == wanted
        weights = self._weights[grams]
        query_norms = np.bincount(asked // _GRAMS, self._weights[asked % _GRAMS], len(queries))
        norms = np.sqrt(np.bincount(rows, weights, len(keys)) * query_norms[askers])
        return np.asarray(np.bincount(rows, weights * shared, len(keys)) / norms)

    def _most_shared(self, lists: Sequence[NDArray[np.int32]], size: int, count: int) -> list[int]:
        if not lists:
            return []
        rows, shared = np.unique(np.concatenate(lists), return_counts=True)
        promising = 2 * shared >= shared.max()
        rows, shared = rows[promising], shared[promising]
        misfit = -shared / np.maximum(self._sizes[rows], size)
        return list(rows[misfit.argsort(kind="stable")[:count]].tolist())


def save_ngrams(folder: Path, keys: Sequence[str]) -> None:
    from scipy import sparse

    blocks = []
    for first in range(0, len(keys), _KEYS_AT_ONCE):
        some = keys[first : first + _KEYS_AT_ONCE]
        rows, grams = (part.astype(np.int32) for part in np.divmod(_trigrams(some), _GRAMS))
        blocks.append(sparse.csr_array((np.ones(len(rows), bool), (rows, grams)), (len(some), _GRAMS)))
    by_key = sparse.vstack(blocks)
    by_gram = by_key.tocsc()
    lengths = np.diff(by_gram.indptr)
    save_rows(folder, "trigrams", by_gram.indices.astype(np.int32, copy=False), lengths)
    np.save(folder / "trigram-counts.npy", np.diff(by_key.indptr).astype(np.int32))
    np.save(folder / "trigram-weights.npy", np.log1p(len(keys) / np.maximum(lengths, 1)).astype(np.float32))


def _trigrams(keys: Sequence[str]) -> Ints:
    """Each key's row and distinct trigram hashes, packed into sorted numbers. Indexes store the hashes."""
    codes = np.frombuffer(f" {''.join(keys)}".encode("utf-32-le"), np.uint32)
    mixed = ((codes[:-2] * np.uint32(1009) + codes[1:-1]) * np.uint32(1009) + codes[2:]) * np.uint32(
        2654435761
    )
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    rows = np.repeat(np.arange(len(keys)), lengths)
    packed = rows[:-1] * _GRAMS + (mixed >> np.uint32(32 - _BITS))
    packed = np.sort(packed[rows[:-1] == rows[1:]])
    return np.asarray(packed[np.diff(packed, prepend=-1) > 0])
