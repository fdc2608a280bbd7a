"""From a role's logits to log odds that compare across roles."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.schemas.kgc import Negatives

_LINES = "calibration.npy"


@dataclass(frozen=True)
class Calibration:
    negatives: Negatives
    lines: Floats
    """A slope and an intercept for each role."""

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(bundle.manifest.settings["negatives"], np.load(bundle.file(_LINES)))

    def save(self, draft: Bundle) -> None:
        draft.manifest.settings["negatives"] = self.negatives
        np.save(draft.folder / _LINES, self.lines)

    def log_odds(self, logits: Floats, roles: Ints | int) -> Floats:
        return np.asarray(logits * self.lines[roles, 0] + self.lines[roles, 1])


def probability(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds.astype(float))))
