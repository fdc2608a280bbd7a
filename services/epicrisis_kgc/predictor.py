"""A graph with its model: the likeliest answers to a query, and the odds of given links."""

import numpy as np

from epicrisis_kgc.calibration import Calibration
from epicrisis_kgc.graph import Floats, Graph, Ints
from epicrisis_kgc.links import Links, reverse
from epicrisis_kgc.names import Names
from epicrisis_kgc.ranges import Ranges
from epicrisis_kgc.scorer import IMPOSSIBLE, Scorer
from epicrisis_kgc.support import Supporter
from epicrisis_shared.bundle import Bundle


class Predictor:
    def __init__(self, bundle: Bundle, graph: Graph, threads: int) -> None:
        self.bundle, self.graph = bundle, graph
        self.scorer, self.calibration = Scorer.load(bundle, graph, threads), Calibration.load(bundle)
        self.links = Links(graph)
        self.ranges = Ranges(graph, self.links)
        self.names = Names(graph, self.links.degrees)
        self.supporter = Supporter(self.links, self.scorer.peers)

    def best(self, subject: int, role: int, count: int, include_known: bool) -> tuple[Ints, Floats]:
        """Answers within the role's range, the likeliest first, and their log odds."""
        allowed = self.ranges.members(role).copy()
        allowed[subject] &= self.scorer.reflexive[role]
        allowed[self.links.answers(subject, role)] = include_known
        answers, logits = self.scorer.shortlist(subject, role, allowed, count)
        order = np.lexsort((answers, -logits))[:count]
        return answers[order], self.calibration.log_odds(logits[order], role)

    def rate(self, links: Ints, votes: Floats | None = None) -> Floats:
        """Two rows of log odds: of each link, and of its reverse."""
        both = np.concatenate([links, reverse(links)])
        log_odds = self.calibration.log_odds(self.scorer.logits(both, votes), both[:, 1])
        return log_odds.reshape(2, -1)

    def rate_new(self, links: Ints) -> Floats:
        """The same for links whose ends may be of the wrong types, which calibration has never seen."""
        misfits = [
            self.ranges.rules_out(subject, role ^ 1) or self.ranges.rules_out(answer, role)
            for subject, role, answer in links.tolist()
        ]
        return np.where(misfits, IMPOSSIBLE, self.rate(links))
