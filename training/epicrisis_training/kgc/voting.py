"""How much each role's votes should count, by the MRR that they give on validation triples."""

import numpy as np

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_kgc.links import Links
from epicrisis_kgc.scorer import Scorer
from epicrisis_training.kgc.ranking import in_batches, rank_within

_WEIGHTS = np.array([0, 0.25, 0.5, 1, 2, 4, 8, 16, 32], np.float32)
# As if each role also had this many average links, so that a rare one follows the others.
_BORROWED_LINKS = 100


def fit_vote_weights(scorer: Scorer, links: Ints, known: Links, threads: int) -> Floats:
    """`scorer` gives votes no weight yet."""

    def reciprocal_ranks(some: Ints) -> Floats:
        table = np.zeros((len(some), len(_WEIGHTS)))
        for number, logits in enumerate(scorer.all_logits(some[:, 0], some[:, 1])):
            subject, role, answer = some[number].tolist()
            votes = scorer.peers.all_votes(subject, role)
            # Votes only add, so nothing else can come level with the answer.
            rivals = (votes > 0) | (logits >= logits[answer])
            rivals[known.answers(subject, role)] = False
            own, others = (logits[each] + _WEIGHTS[:, None] * votes[each] for each in ([answer], rivals))
            table[number] = 1 / rank_within(others, own)
        return table

    table = in_batches(reciprocal_ranks, links, known.entity_count, threads)
    sums = np.tile(_BORROWED_LINKS * table.mean(axis=0), (known.role_count, 1))
    np.add.at(sums, links[:, 1], table)
    return np.asarray(_WEIGHTS[sums.argmax(axis=1)])
