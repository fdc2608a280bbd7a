"""Platt scaling of each role's logits, on validation triples against as much weight of false ones."""

import numpy as np
from scipy import optimize, special

from epicrisis_kgc.calibration import Calibration
from epicrisis_kgc.graph import Flags, Floats, Ints
from epicrisis_kgc.links import Links, both_ways
from epicrisis_kgc.ranges import Ranges
from epicrisis_kgc.scorer import IMPOSSIBLE, Scorer
from epicrisis_shared.schemas.kgc import Negatives
from epicrisis_training.kgc.dataset import VALID, Dataset

_CORRUPTIONS = 8
# How strongly a role's line is drawn to that of all roles, so that a rare role can borrow it.
_PULL = 5.0
# A slope stays positive, so that calibration never changes a ranking.
_LEAST_SLOPE = 0.01


def calibrate(scorer: Scorer, dataset: Dataset, known: Links, seed: int) -> Calibration:
    true = both_ways(dataset.facts(VALID))
    negatives: Negatives = "given" if len(dataset.negatives) else "corrupted"
    false = (
        both_ways(dataset.negatives)
        if negatives == "given"
        else corrupt(true, Ranges(dataset.graph, known), seed)
    )
    links = np.concatenate([true, false[~known.has(false)]])
    logits, labels = scorer.logits(links), np.arange(len(links)) < len(true)
    links, logits, labels = (each[logits > IMPOSSIBLE] for each in (links, logits, labels))
    lines = np.tile([1.0, 0.0], (known.role_count, 1))
    if labels.all() or not labels.any():
        return Calibration("none", lines)
    weights = np.where(labels, 1, labels.sum() / (~labels).sum())
    lines[:] = overall = _fit(logits, labels, weights, lines[0], _PULL / 100)
    for role in np.unique(links[:, 1]):
        own = links[:, 1] == role
        if labels[own].any() and not labels[own].all():
            weights = np.where(labels[own], 1, labels[own].sum() / (~labels[own]).sum())
            lines[role] = _fit(logits[own], labels[own], weights, overall, _PULL)
    return Calibration(negatives, lines)


def corrupt(links: Ints, ranges: Ranges, seed: int) -> Ints:
    """Copies of the links, each with a random answer from its role's range."""
    copies, random = np.tile(links, (_CORRUPTIONS, 1)), np.random.default_rng(seed)
    for role in np.unique(links[:, 1]).tolist():
        own = copies[:, 1] == role
        copies[own, 2] = random.choice(np.flatnonzero(ranges.members(role)), own.sum())
    return copies


def _fit(logits: Floats, labels: Flags, weights: Floats, prior: Floats, pull: float) -> Floats:
    inputs = np.stack([logits, np.ones(len(logits))])

    def loss(line: Floats) -> tuple[float, Floats]:
        log_odds = line @ inputs
        value = (
            weights @ (np.logaddexp(0, log_odds) - labels * log_odds) + pull * ((line - prior) ** 2).sum() / 2
        )
        return value, inputs @ (weights * (special.expit(log_odds) - labels)) + pull * (line - prior)

    return np.asarray(optimize.minimize(loss, prior, jac=True, bounds=[(_LEAST_SLOPE, None), (None, None)]).x)
