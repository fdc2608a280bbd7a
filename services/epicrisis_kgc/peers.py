"""An entity's peers, which share its rarer facts, and their votes for the answers that they have.

Vectors of a few hundred numbers blur rare facts. Votes keep them: two diseases that share a gene and three
rare findings are likely to share the fourth.
"""

from functools import lru_cache

import numpy as np

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_kgc.links import Links

# A bundle's vote weights were fitted with these, so they change only with its format.
_PEERS, _MOST_SHARERS_READ = 32, 8000
_REMEMBERED = 4096


class Peers:
    def __init__(self, learned: Links) -> None:
        self.learned = learned
        owners, sharers = learned.sharers()
        self._norms = np.sqrt(np.bincount(owners, self._rarity(sharers) ** 2, learned.entity_count))
        self.of = lru_cache(_REMEMBERED)(self._find)

    def votes(self, subject: int, role: int) -> tuple[Ints, Floats]:
        """An answer for each peer that has it, and that peer's vote."""
        peers, cosines = self.of(subject)
        voters, answers = self.learned.all_answers(peers, role)
        return answers, cosines[voters] ** 2

    def all_votes(self, subject: int, role: int) -> Floats:
        return np.bincount(*self.votes(subject, role), self.learned.entity_count).astype(np.float32)

    def votes_for(self, links: Ints) -> Floats:
        votes, order = np.zeros(len(links), np.float32), links[:, 0].argsort(kind="stable")
        subjects, firsts = np.unique(links[order, 0], return_index=True)
        for subject, rows in zip(subjects.tolist(), np.split(order, firsts)[1:], strict=True):
            peers, cosines = self.of(subject)
            votes[rows] = self.learned.holds(peers, links[rows, 1:2], links[rows, 2:]) @ cosines**2
        return votes

    def _find(self, subject: int) -> tuple[Ints, Floats]:
        """The nearest first, by the cosine of their facts, each weighted by its rarity."""
        roles, answers = self.learned.of(subject)
        starts, counts = self.learned.spans(answers, roles ^ 1)
        rarest = counts.argsort(kind="stable")
        rarest = rarest[counts[rarest].cumsum() <= _MOST_SHARERS_READ]
        starts, counts = starts[rarest], counts[rarest]
        others, places = np.unique(self.learned.within(starts, counts), return_inverse=True)
        shared = np.bincount(places, np.repeat(self._rarity(counts) ** 2, counts))
        cosines = shared * (others != subject) / (self._norms[others] * self._norms[subject])
        least = np.partition(cosines, -_PEERS)[-_PEERS] if len(others) > _PEERS else 0
        nearest = np.flatnonzero((cosines >= least) & (cosines > 0))
        nearest = nearest[np.argsort(-cosines[nearest], kind="stable")[:_PEERS]]
        return others[nearest], cosines[nearest]

    def _rarity(self, sharers: Ints) -> Floats:
        return np.log((self.learned.entity_count + 1) / sharers)
