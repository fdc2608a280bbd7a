"""Holding facts out, so that nothing that is trained on gives them away."""

import numpy as np

from epicrisis_kgc.graph import Ints

_SHARE, _MOST = 0.05, 5000
# Under this many, a held-out part measures nothing, and the graph can hardly spare it.
_FEWEST = 10


def hold_out(facts: Ints, parts: int, seed: int) -> Ints:
    """For each fact 0, or the number of the part that it is held out in.

    All facts between two entities go together, whatever their relation or direction. That shuts out
    inverse and duplicate relations without having to find them. Every entity and relation keeps a fact.
    """
    heads, relations, tails = facts.astype(np.int64).T
    pairs, pair_of = np.unique(np.minimum(heads, tails) << 32 | np.maximum(heads, tails), return_inverse=True)
    turn_of = np.random.default_rng(seed).permutation(len(pairs))[pair_of]
    sizes = np.bincount(turn_of)
    for owners, turns in ((np.append(heads, tails), np.tile(turn_of, 2)), (relations, turn_of)):
        last = np.full(owners.max() + 1, -1)
        np.maximum.at(last, owners, turns)
        sizes[last[last >= 0]] = 0
    wanted = min(int(_SHARE * len(facts)), _MOST, int(sizes.sum()) // parts)
    if wanted < _FEWEST:
        return np.zeros(len(facts), int)
    part_of = (sizes.cumsum() - sizes) // wanted + 1
    return np.where((sizes > 0) & (part_of <= parts), part_of, 0).take(turn_of)
