"""Candidates that need no training: the phrases made of a note's most central words, by TextRank."""

from itertools import groupby, pairwise

import numpy as np

from epicrisis_shared.notes.boundaries import stop_keys
from epicrisis_shared.notes.note import Note
from epicrisis_shared.pagerank import pagerank

_LONGEST = 4
_SHARE_KEPT, _FEWEST_KEPT = 0.5, 40


def find_keyphrases(note: Note) -> list[range]:
    stop, keys = stop_keys(note.language), note.keys
    content = [word for word, key in enumerate(keys) if key[0].isalpha() and key not in stop]
    nodes: dict[str, int] = {}
    node_of = {word: nodes.setdefault(keys[word], len(nodes)) for word in content}
    if not nodes:
        return []
    edges = [(node_of[a], node_of[b]) for a, b in pairwise(content) if b - a <= 3]
    ranks = pagerank(edges, np.ones(len(nodes))).tolist()

    runs = [
        [word for _, word in run] for _, run in groupby(enumerate(content), lambda pair: pair[1] - pair[0])
    ]
    runs.sort(key=lambda run: -sum(ranks[node_of[word]] for word in run))
    phrases = []
    for run in runs[: max(_FEWEST_KEPT, int(_SHARE_KEPT * len(runs)))]:
        # Without parts of speech, a run may start or end with a verb.
        start, stop_at = run[0], run[-1] + 1
        cuts = {
            range(first, last)
            for first in range(start, stop_at)
            for last in (stop_at - 1, stop_at)
            if 0 < last - first <= _LONGEST
        }
        phrases += sorted(cuts, key=lambda cut: (cut.start, cut.stop))
    return phrases
