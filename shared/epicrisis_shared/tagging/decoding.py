"""From scores to spans. Tag 0 is outside; type n begins with tag 2n + 1 and goes on with 2n + 2."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.spans import Span
from epicrisis_shared.tagging.encoding import Encoded
from epicrisis_shared.tagging.words import Ints

Floats = NDArray[np.float32]

# A unit whose outside score leads by this much is settled. Most are, and the search skips them.
_SETTLED = 7.0


def decode(encoded: Encoded, scores: Floats, transitions: Floats, types: Sequence[str]) -> list[Span]:
    """`scores` has a row per unit. `transitions[a, b]` is the score of tag b after tag a."""
    if not np.isfinite(scores).all():
        raise FloatingPointError("The model's scores are not finite.")
    tags = np.zeros(len(scores), np.int64)
    unsettled = scores[:, 0] - scores[:, 1:].max(axis=1) < _SETTLED
    for first, last in np.flatnonzero(np.diff(unsettled, prepend=False, append=False)).reshape(-1, 2):
        tags[first:last] = best_path(scores[first:last], transitions)

    kinds = (tags - 1) // 2
    continues = (tags % 2 == 0) & (np.diff(kinds, prepend=-1) == 0)
    spans = []
    edges = np.append(np.flatnonzero(~continues), len(tags)).tolist()
    for first, last in pairwise(edges):
        if (kind := kinds[first]) >= 0:
            odds = np.exp(scores[first:last] - scores[first:last].max(axis=1, keepdims=True))
            score = float((odds[:, 2 * kind + 1 : 2 * kind + 3].sum(axis=1) / odds.sum(axis=1)).mean())
            spans.append(Span(int(encoded.starts[first]), int(encoded.ends[last - 1]), types[kind], score))
    return spans


def best_path(scores: Floats, transitions: Floats) -> Ints:
    """Viterbi search, with outside before the first unit and after the last."""
    totals = transitions[0] + scores[0]
    sources = []
    for row in scores[1:]:
        steps = totals[:, None] + transitions
        sources.append(steps.argmax(axis=0))
        totals = steps.max(axis=0) + row
    path = [(totals + transitions[:, 0]).argmax()]
    for source in reversed(sources):
        path.append(source[path[-1]])
    return np.array(path[::-1])
