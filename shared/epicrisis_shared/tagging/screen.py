"""A tiny convolution that finds the stretches of a text that are worth a tagger's time."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.tagging.decoding import Floats
from epicrisis_shared.tagging.encoding import Encoded

SCREEN = "screen.npz"
KERNEL = 5
MARGIN = KERNEL - 1
"""The tokens on each side that its two layers see."""
# With longer rows, BLAS starts threads of its own, which take the cores from the tagger.
_ROW, _ROWS_AT_ONCE = 56, 32


def suspicion(weights: Mapping[str, Any], ids: Any, cues: Any) -> Any:
    """A logit for each token but the `MARGIN` at each end. It takes numpy arrays or torch tensors."""
    lists = cues[..., 2]
    states = weights["pieces"][ids] + weights["shapes"][cues[..., 0]] + weights["gaps"][cues[..., 1]]
    states = states + weights["lists"][0][lists % 256] + weights["lists"][1][lists // 256]
    for column, table in enumerate(weights["clusters"], 3):
        states = states + table[cues[..., column]]
    for kernel, bias in zip(weights["kernels"], weights["biases"], strict=True):
        length = states.shape[-2] - MARGIN
        states = sum((states[..., n : n + length, :] @ kernel[n] for n in range(KERNEL)), bias).clip(0)
    return states @ weights["out"][1:] + weights["out"][0]


@dataclass(frozen=True)
class Screen:
    weights: Mapping[str, Floats]
    threshold: float
    context: int
    dense: float

    @classmethod
    def load(cls, path: Path, **settings: Any) -> Self:
        with np.load(path) as arrays:
            return cls({name: array.astype(np.float32) for name, array in arrays.items()}, **settings)

    def select(self, encoded: Encoded) -> NDArray[np.bool_]:
        """Marks each suspect token and its context, or every token of a text that is dense with spans."""
        logits, tokens = self._logits(encoded)[encoded.heads], np.arange(len(encoded.ids))
        # Written so that logits that are not numbers have everything read.
        if (~(logits <= 0)).sum() >= self.dense * len(logits):
            return np.ones(len(tokens), np.bool_)
        suspects = encoded.heads[~(logits < self.threshold)]
        before, within = (
            suspects.searchsorted(tokens + shift) for shift in (-self.context, self.context + 1)
        )
        return np.asarray(within > before)

    def _logits(self, encoded: Encoded) -> Floats:
        padding = (MARGIN, MARGIN + _ROW)
        ids, cues = np.pad(encoded.ids, padding), np.pad(encoded.cues, (padding, (0, 0)))
        rows = np.arange(0, len(encoded.ids) + 1, _ROW)[:, None] + np.arange(_ROW + 2 * MARGIN)
        blocks = (rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
        return np.concatenate([suspicion(self.weights, ids[block], cues[block]) for block in blocks], None)
