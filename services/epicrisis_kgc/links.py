"""Facts, read in both directions.

A link is a subject, a role and an answer. The fact (head, r, tail) gives the link (head, 2r, tail) and its
reverse (tail, 2r + 1, head), so that predicting a head is no different from predicting a tail.
"""

from functools import cached_property

import numpy as np

from epicrisis_kgc.graph import Flags, Graph, Ints


def forward(facts: Ints) -> Ints:
    return facts * np.array([1, 2, 1])


def reverse(links: Ints) -> Ints:
    return links[:, ::-1] ^ np.array([0, 1, 0])


def both_ways(facts: Ints) -> Ints:
    """Each fact's link, and then each one's reverse."""
    links = forward(facts)
    return np.concatenate([links, reverse(links)])


class Links:
    """A graph's links, or those of some of its facts, as sorted numbers."""

    def __init__(self, graph: Graph, facts: Ints | None = None) -> None:
        self.entity_count, self.role_count = len(graph.ids), 2 * len(graph.relations)
        links = both_ways(graph.facts if facts is None else facts)
        self._keys = np.sort(self._key(*links.T))
        self._answers = (self._keys % self.entity_count).astype(np.int32)
        self.degrees = np.bincount(links[:, 0], minlength=self.entity_count)
        self._starts = np.cumulative_sum(self.degrees, include_initial=True).data

    def has(self, links: Ints) -> Flags:
        return self.holds(*links.T)

    def holds(self, subjects: Ints, roles: Ints | int, answers: Ints | int) -> Flags:
        """The same for parts that broadcast."""
        keys = self._key(subjects, roles, answers)
        return np.asarray(self._keys.take(self._keys.searchsorted(keys), mode="clip") == keys)

    def answers(self, subject: int, role: int) -> Ints:
        first = (subject * self.role_count + role) * self.entity_count
        start, end = self._keys.searchsorted((first, first + self.entity_count)).tolist()
        return self._answers[start:end]

    def spans(self, subjects: Ints, roles: Ints | int) -> tuple[Ints, Ints]:
        """Where each query's answers start, and how many there are."""
        first = self._key(subjects, roles, 0)
        starts = self._keys.searchsorted(first)
        return starts, self._keys.searchsorted(first + self.entity_count) - starts

    def all_answers(self, subjects: Ints, roles: Ints | int) -> tuple[Ints, Ints]:
        """For every answer to these queries, the query's position and the answer."""
        starts, counts = self.spans(subjects, roles)
        return np.repeat(np.arange(len(subjects)), counts), self.within(starts, counts)

    def within(self, starts: Ints, counts: Ints) -> Ints:
        """The answers in these spans, end to end."""
        places: Ints = np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
        return self._answers[places]

    def queries(self) -> tuple[Ints, Ints, Ints]:
        """Each subject and role that has answers, and how many."""
        queries = self._keys // self.entity_count
        [firsts] = np.nonzero(np.diff(queries, prepend=-1))
        return *np.divmod(queries[firsts], self.role_count), np.diff(firsts, append=len(queries))

    def sharers(self) -> tuple[Ints, Ints]:
        """For each link, its answer, and the number of entities that answer the same subject and role."""
        *_, counts = self.queries()
        return self._answers, np.repeat(counts, counts)

    def of(self, subject: int) -> tuple[Ints, Ints]:
        """Its links' roles and answers."""
        span = slice(self._starts[subject], self._starts[subject + 1])
        return self._keys[span] // self.entity_count % self.role_count, self._answers[span]

    def around(self, subject: int) -> tuple[Ints, Ints]:
        """Its links' answers, in order, and their roles."""
        answers, roles = self._by_answer
        span = slice(self._starts[subject], self._starts[subject + 1])
        return answers[span], roles[span]

    @cached_property
    def _by_answer(self) -> tuple[Ints, Ints]:
        subjects, roles = np.divmod(self._keys // self.entity_count, self.role_count)
        order = np.argsort(subjects * self.entity_count + self._answers, kind="stable")
        return self._answers[order], roles[order].astype(np.int32)

    def _key(self, subjects: Ints, roles: Ints | int, answers: Ints | int) -> Ints:
        return (subjects.astype(np.int64) * self.role_count + roles) * self.entity_count + answers
