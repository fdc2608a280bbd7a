"""Facts of the graph that speak for a link: paths between its ends, and the same link at a similar entity."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from epicrisis_kgc.graph import Ints
from epicrisis_kgc.links import Links
from epicrisis_kgc.peers import Peers

Link = tuple[int, int, int]
Around = tuple[Ints, Ints]

_MOST_DETOURS = 8


class Evidence(NamedTuple):
    links: list[Link]
    similarity: float | None = None


class Supporter:
    def __init__(self, links: Links, peers: Peers) -> None:
        self._links, self._peers = links, peers

    def find(self, subject: int, role: int, answers: Ints, count: int) -> Iterator[list[Evidence]]:
        """For each answer. Paths and peers take turns. Costlier kinds are sought only if there are none."""
        near = self._links.around(subject)
        for answer, similar in zip(
            answers.tolist(), self._at_peers(subject, role, answers, count), strict=True
        ):
            if answer == subject:
                yield []
                continue
            far = self._links.around(answer)
            direct = ([(subject, other, answer)] for other in _roles_to(near, answer) if other != role)
            paths = map(Evidence, islice(chain(direct, self._two_steps(subject, near, answer, far)), count))
            yield (
                list(filter(None, chain.from_iterable(zip_longest(paths, similar))))[:count]
                or list(islice(self._detours(subject, near, answer, far), count))
                or self._at_peers(answer, role ^ 1, np.array([subject]), count)[0]
            )

    def _at_peers(self, subject: int, role: int, answers: Ints, count: int) -> list[list[Evidence]]:
        peers, cosines = self._peers.of(subject)
        found: list[list[Evidence]] = [[] for _ in answers]
        for row, place in np.argwhere(self._links.holds(peers, role, answers[:, None])).tolist():
            if len(found[row]) < count:
                found[row].append(
                    Evidence([(peers.item(place), role, answers.item(row))], cosines.item(place))
                )
        return found

    def _two_steps(self, start: int, near: Around, end: int, far: Around) -> Iterator[list[Link]]:
        """By the middle entity's number of facts, since a path through a hub says little."""
        few, many = (near[0], far[0]) if len(near[0]) < len(far[0]) else (far[0], near[0])
        if len(shared := few[many.take(many.searchsorted(few), mode="clip") == few]):
            for middle in dict.fromkeys(shared[self._links.degrees[shared].argsort(kind="stable")].tolist()):
                if middle not in (start, end):
                    yield [
                        (start, _roles_to(near, middle)[0], middle),
                        (middle, _roles_to(far, middle)[0] ^ 1, end),
                    ]

    def _detours(self, subject: int, near: Around, answer: int, far: Around) -> Iterator[Evidence]:
        neighbours = near[0][self._links.degrees[near[0]].argsort(kind="stable")[:_MOST_DETOURS]]
        for neighbour in dict.fromkeys(neighbours.tolist()):
            if neighbour not in (subject, answer):
                onward = self._two_steps(neighbour, self._links.around(neighbour), answer, far)
                if rest := next((steps for steps in onward if steps[0][2] != subject), None):
                    yield Evidence([(subject, _roles_to(near, neighbour)[0], neighbour), *rest])


def _roles_to(around: Around, answer: int) -> list[int]:
    answers, roles = around
    start = bisect_left(answers.data, answer)
    return roles.data[start : bisect_right(answers.data, answer, start)].tolist()
