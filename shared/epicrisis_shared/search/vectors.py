"""Dense nearest neighbours in FAISS: exact among few vectors, approximate among many."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.bundle import Bundle

Vectors = NDArray[np.float32]

_FILE = "vectors.faiss"
_MOST_FOR_EXACT = 10_000
_LISTS_PROBED = 12
_SAMPLES_A_LIST, _CLUSTERING_STEPS = 40, 6
_NAMES_AT_ONCE = 20_000
_EVERYDAY_NEIGHBOURS, _USUAL_DISTANCE = 10, 0.7


class VectorIndex:
    def __init__(self, bundle: Bundle) -> None:
        self._index = faiss.read_index(str(bundle.file(_FILE)), faiss.IO_FLAG_MMAP_IFC)

    def near(self, queries: Vectors, count: int) -> list[list[int]]:
        faiss.omp_set_num_threads(1)  # For this thread. Requests already fill the cores.
        return [[row for row in rows if row >= 0] for rows in self._index.search(queries, count)[1].tolist()]

    def similarity(self, queries: Vectors, rows: Sequence[int], everyday: Vectors | None) -> Vectors:
        """The cosine of each query with the vector in its row.

        A general model puts a name that it does not know close to any word. So a name that lies near the
        `everyday` vectors must be that much nearer to the query.
        """
        stored = self._index.reconstruct_batch(np.array(rows, np.int64))
        distances = 1 - np.einsum("ij,ij->i", queries, stored)
        if everyday is not None:
            nearest = np.sort(stored @ everyday.T)[:, -_EVERYDAY_NEIGHBOURS:]
            distances *= _USUAL_DISTANCE / (1 - nearest.mean(axis=1)).clip(0.01, _USUAL_DISTANCE)
        return np.asarray(1 - distances).clip(0, 1)


def save_vectors(
    folder: Path,
    names: Sequence[str],
    embed: Callable[[Sequence[str]], Vectors],
    most_for_exact: int = _MOST_FOR_EXACT,
) -> None:
    first = embed(names[:_NAMES_AT_ONCE])
    index: Any
    if len(names) <= most_for_exact:
        index = faiss.index_factory(first.shape[1], "SQfp16", faiss.METRIC_INNER_PRODUCT)
    else:
        lists = 2 * math.isqrt(len(names))
        index = faiss.index_factory(first.shape[1], f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.nprobe, index.by_residual = _LISTS_PROBED, False
        index.cp.niter, index.cp.min_points_per_centroid = _CLUSTERING_STEPS, 1
        index.train(embed(names[:: max(1, len(names) // (lists * _SAMPLES_A_LIST))]))
        index.make_direct_map()
    index.add(first)
    for start in range(_NAMES_AT_ONCE, len(names), _NAMES_AT_ONCE):
        index.add(embed(names[start : start + _NAMES_AT_ONCE]))
    faiss.write_index(index, str(folder / _FILE))
