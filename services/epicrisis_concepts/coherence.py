"""Settles a note's ambiguous mentions together, by personalised PageRank over their candidates' graph."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from epicrisis_concepts.matching import Match, Option
from epicrisis_concepts.terminology import Terminology
from epicrisis_shared.pagerank import pagerank
from epicrisis_shared.search.keys import key_of

Node = tuple[Terminology, int]

_MARGIN = 0.03
_LEVELS_UP = 3


def settle(matches: Sequence[tuple[Terminology, Match]]) -> list[Option]:
    """For each match, the one of its nearly equal options that the others lead to most."""
    rivals = [
        {
            (terminology, option.sense.concept): option
            for option in match.options
            if option.score >= match.options[0].score - _MARGIN
        }
        for terminology, match in matches
    ]
    numbers = {node: n for n, node in enumerate(dict.fromkeys(node for each in rivals for node in each))}
    edges = _shared_names(rivals, numbers) + _hierarchy(numbers)
    information = np.array([terminology.information[concept] for terminology, concept in numbers])
    # The walk starts from the sure mentions. From a rival, it would only favour the well-connected.
    sure = np.zeros(len(numbers))
    sure[[numbers[node] for each in rivals if len(each) == 1 for node in each]] = 1
    if not sure.any():
        return [match.options[0] for _, match in matches]
    ranks = pagerank(edges, sure * information) * information
    return [each[max(each, key=lambda node: ranks[numbers[node]])] for each in rivals]


def _shared_names(rivals: Sequence[dict[Node, Option]], numbers: dict[Node, int]) -> list[tuple[int, int]]:
    """Concepts of different terminologies are joined by a preferred name or an id that they share."""
    bearers: dict[str, dict[Node, None]] = {}
    for each in rivals:
        for node, (sense, *_) in each.items():
            for mark in (key_of(sense.name), *(code.rpartition(":")[2] for code in (sense.id, *sense.codes))):
                bearers.setdefault(mark, {})[node] = None
    pairs = (pair for nodes in bearers.values() for pair in combinations(nodes, 2))
    return sorted({(numbers[a], numbers[b]) for a, b in pairs if a[0] is not b[0]})


def _hierarchy(numbers: dict[Node, int]) -> list[tuple[int, int]]:
    """Adds the nodes' nearest ancestors to `numbers`."""
    edges, level = [], list(numbers)
    for _ in range(_LEVELS_UP):
        known = len(numbers)
        for terminology, concept in level:
            for parent in terminology.parents[concept]:
                edges.append(
                    (numbers[terminology, concept], numbers.setdefault((terminology, parent), len(numbers)))
                )
        level = list(numbers)[known:]
    return edges
