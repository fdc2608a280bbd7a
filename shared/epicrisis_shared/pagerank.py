"""PageRank on the small graphs of one note, where a graph library's set-up would cost more than the walk."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_DAMPING, _STEPS = 0.85, 20


def pagerank(edges: Sequence[tuple[int, int]], restart: NDArray[np.float64]) -> NDArray[np.float64]:
    """Edges are undirected, and one given twice counts twice. `restart` weighs the nodes to start from."""
    pairs = np.array(edges, np.int64).reshape(-1, 2)
    sources, targets = pairs.ravel(), pairs[:, ::-1].ravel()
    shares = _DAMPING / np.bincount(sources, minlength=len(restart))[sources]
    ranks = jumps = (1 - _DAMPING) * restart / restart.sum()
    for _ in range(_STEPS):
        ranks = jumps + np.bincount(targets, ranks[sources] * shares, len(restart))
    return np.asarray(ranks)
