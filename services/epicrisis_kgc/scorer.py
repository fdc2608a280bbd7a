"""A link's logit: LowFER's, plus its peers' votes at the weight that validation found for the role."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from epicrisis_kgc.graph import Flags, Floats, Graph, Ints
from epicrisis_kgc.links import Links
from epicrisis_kgc.lowfer import Embeddings
from epicrisis_kgc.peers import Peers
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.search.arrays import map_array

IMPOSSIBLE = -1e4
# The scan of all entities rounds the query, so a few more than were asked for are scored exactly.
_SPARE = 8


def without_loops(logits: Floats, subjects: Ints, reflexive: Flags) -> Floats:
    logits[~reflexive, subjects[~reflexive]] = IMPOSSIBLE
    return logits


@dataclass(frozen=True)
class Scorer:
    """It knows only the facts that were trained on, so that held-out ones can measure it."""

    embeddings: Embeddings
    peers: Peers
    vote_weights: Floats
    reflexive: Flags
    """For each role, whether an entity can be its own answer."""

    @classmethod
    def load(cls, bundle: Bundle, graph: Graph, threads: int) -> Self:
        learned = Links(graph, np.delete(graph.facts, map_array(bundle, "held-out"), axis=0))
        weights, reflexive = map_array(bundle, "vote-weights"), map_array(bundle, "reflexive")
        return cls(Embeddings(bundle, threads), Peers(learned), weights, reflexive)

    def shortlist(self, subject: int, role: int, allowed: Flags, count: int) -> tuple[Ints, Floats]:
        """Allowed answers, among them the `count` best, and their logits."""
        query = self.embeddings.queries(np.array([subject]), np.array([role]))
        votes = np.zeros(len(allowed), np.float32)
        self._add_votes(votes, subject, role)
        answers = np.flatnonzero(allowed)
        if len(answers) > (kept := count + _SPARE):
            rough = (self.embeddings.products(query)[0] + votes).take(answers)
            answers = answers[np.argpartition(rough, -kept)[-kept:]]
        logits = np.vecdot(self.embeddings.vectors(answers), query) + votes[answers]
        return answers, np.where((answers != subject) | self.reflexive[role], logits, IMPOSSIBLE)

    def all_logits(self, subjects: Ints, roles: Ints) -> Floats:
        logits = self.embeddings.all_logits(subjects, roles)
        for row, subject, role in zip(logits, subjects.tolist(), roles.tolist(), strict=True):
            self._add_votes(row, subject, role)
        return without_loops(logits, subjects, self.reflexive[roles])

    def logits(self, links: Ints, votes: Floats | None = None) -> Floats:
        """Give the links' `votes` if they are at hand."""
        subjects, roles, answers = links.T
        logits, weights = self.embeddings.logits(links), self.vote_weights[roles]
        voted = weights > 0
        logits[voted] += weights[voted] * (
            self.peers.votes_for(links[voted]) if votes is None else votes[voted]
        )
        return np.where((subjects != answers) | self.reflexive[roles], logits, IMPOSSIBLE)

    def _add_votes(self, logits: Floats, subject: int, role: int) -> None:
        if weight := self.vote_weights[role]:
            answers, votes = self.peers.votes(subject, role)
            np.add.at(logits, answers, (weight * votes).astype(logits.dtype))
