"""Facts of the graph that speak for a link: paths between its ends, and the same link at a similar entity."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from epicrisis_kgc.links import Links
from epicrisis_kgc.peers import Peers

Link = tuple[int, int, int]

_MOST_DETOURS = 8


class Evidence(NamedTuple):
    links: list[Link]
    similarity: float | None = None


class Supporter:
    def __init__(self, links: Links, peers: Peers) -> None:
        self._links, self._peers = links, peers

    def find(self, link: Link, count: int) -> list[Evidence]:
        """Paths and peers take turns. Costlier kinds are sought only where there is nothing else."""
        subject, role, answer = link
        if subject == answer:
            return []
        turns = zip_longest(islice(self._paths(*link), count), islice(self._at_peers(*link), count))
        found = list(filter(None, chain.from_iterable(turns)))[:count]
        others = chain(self._at_peers(answer, role ^ 1, subject), self._detours(subject, answer))
        return found or list(islice(others, count))

    def _at_peers(self, subject: int, role: int, answer: int) -> Iterator[Evidence]:
        peers, cosines = self._peers.of(subject)
        for place in np.flatnonzero(self._links.holds(peers, role, answer)):
            yield Evidence([(peers.item(place), role, answer)], cosines.item(place))

    def _paths(self, subject: int, role: int, answer: int) -> Iterator[Evidence]:
        answers, roles = self._links.around(subject)
        start, end = answers.searchsorted((answer, answer + 1))
        yield from (
            Evidence([(subject, other, answer)]) for other in roles[start:end].tolist() if other != role
        )
        yield from map(Evidence, self._two_steps(subject, answer))

    def _two_steps(self, start: int, end: int) -> Iterator[list[Link]]:
        """By the middle entity's number of facts, since a path through a hub says little."""
        (near, near_roles), (far, far_roles) = self._links.around(start), self._links.around(end)
        few, many = sorted((near, far), key=len)
        shared = few[many.take(many.searchsorted(few), mode="clip") == few]
        for middle in dict.fromkeys(shared[self._links.degrees[shared].argsort(kind="stable")].tolist()):
            if middle not in (start, end):
                first, second = near_roles[near.searchsorted(middle)], far_roles[far.searchsorted(middle)]
                yield [(start, int(first), middle), (middle, int(second) ^ 1, end)]

    def _detours(self, subject: int, answer: int) -> Iterator[Evidence]:
        neighbours, roles = self._links.around(subject)
        for place in self._links.degrees[neighbours].argsort(kind="stable")[:_MOST_DETOURS]:
            if (neighbour := neighbours.item(place)) not in (subject, answer):
                onward = (rest for rest in self._two_steps(neighbour, answer) if rest[0][2] != subject)
                for rest in islice(onward, 1):
                    yield Evidence([(subject, roles.item(place), neighbour), *rest])
