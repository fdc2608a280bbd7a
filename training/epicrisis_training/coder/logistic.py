"""Logistic regression over a few columns. A scikit-learn fit spends longer than this on its checks alone."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

Doubles = NDArray[np.float64]

_MOST_STEPS = 50
_LEAST_GAIN = 1e-3


def regress(rows: Doubles, truth: NDArray[np.bool], counts: Doubles, cost: float) -> Doubles:
    """Newton's method. The last column is all ones, and its weight, the bias, is not penalised."""
    penalties = np.append(np.full(rows.shape[1] - 1, 1 / cost), 1e-6)

    def loss(weights: Doubles) -> float:
        logits = rows @ weights
        return float(counts @ (np.logaddexp(0, logits) - truth * logits) + penalties @ weights**2 / 2)

    weights = np.append(np.zeros(rows.shape[1] - 1), logit(np.average(truth, weights=counts)))
    for _ in range(_MOST_STEPS):
        chances = expit(rows @ weights)
        gradient = (counts * (chances - truth)) @ rows + penalties * weights
        hessian = rows.T * (counts * chances * (1 - chances)) @ rows + np.diag(penalties)
        step, before = np.linalg.solve(hessian, gradient), loss(weights)
        if gradient @ step < _LEAST_GAIN:
            break
        while loss(weights - step) > before:
            step /= 2
        weights = weights - step
    return weights
