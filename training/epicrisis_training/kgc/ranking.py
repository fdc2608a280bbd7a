"""Filtered ranks, and the figures made of them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_kgc.links import Links

AllLogits = Callable[[Ints, Ints], Floats]
"""From subjects and roles to a fresh row of logits for each, over all entities."""

_LOGITS_AT_ONCE, _MOST_QUERIES = 1 << 24, 256
_HITS = (1, 3, 10)


def filtered_ranks(all_logits: AllLogits, links: Ints, known: Links, threads: int = 1) -> Floats:
    """Each answer's rank among the entities that are not known answers. Ties take their mean rank."""

    def rank(some: Ints) -> Floats:
        subjects, roles, answers = some.T
        logits = all_logits(subjects, roles)
        own = logits[np.arange(len(some)), answers]
        if np.isnan(own).any():
            raise FloatingPointError("A logit is not a number.")
        logits[known.all_answers(subjects, roles)] = np.nan
        return rank_within(logits, own[:, None])

    return in_batches(rank, links, known.entity_count, threads)


def rank_within(rivals: Floats, own: Floats) -> Floats:
    """For each row. A rival that is not a number does not count."""
    ahead = [
        np.count_nonzero(row > x) + np.count_nonzero(row >= x) for row, x in zip(rivals, own, strict=True)
    ]
    return 1 + np.array(ahead) / 2


def in_batches(work: Callable[[Ints], Floats], links: Ints, entity_count: int, threads: int) -> Floats:
    """So that the logits of all entities take bounded memory."""
    step = min(max(1, _LOGITS_AT_ONCE // entity_count), _MOST_QUERIES)
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(work, np.split(links, range(step, len(links), step)))))


def summarise(ranks: Floats, links: Ints, relations: Sequence[str]) -> dict[str, Any]:
    """Over heads and tails together: for all links, and for each relation."""
    kinds = links[:, 1] // 2
    each = {
        relations[kind]: _figures(ranks[kinds == kind], links[kinds == kind])
        for kind in np.unique(kinds).tolist()
    }
    return _figures(ranks, links) | {"relations": each}


def _figures(ranks: Floats, links: Ints) -> dict[str, Any]:
    is_head = links[:, 1] % 2 == 1
    means = {
        "mrr": 1 / ranks,
        **{f"hits@{n}": ranks <= n for n in _HITS},
        "head_mrr": 1 / ranks[is_head],
        "tail_mrr": 1 / ranks[~is_head],
    }
    return {"triples": int(is_head.sum())} | {
        name: round(float(each.mean()), 4) for name, each in means.items()
    }
