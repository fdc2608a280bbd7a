"""What the two ways to train LowFER have in common."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from epicrisis_kgc.graph import Flags, Ints
from epicrisis_training.kgc.lowfer import LowFER

# Fewer loops than this are taken for slips.
_LEAST_SHARE_OF_LOOPS = 0.01


class Method(Protocol):
    @property
    def model(self) -> LowFER: ...

    def epoch(self, start: float, end: float) -> Iterator[float]:
        """Trains from one share of the whole run to another, and yields each step's loss."""

    def state_dict(self) -> dict[str, Any]:
        """The optimiser's."""

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


def reflexive_roles(facts: Ints, relation_count: int) -> Flags:
    """For each role, whether an entity can be its own answer."""
    heads, relations, tails = facts.T
    loops = np.bincount(relations, heads == tails, relation_count)
    return np.repeat(loops > _LEAST_SHARE_OF_LOOPS * np.bincount(relations, minlength=relation_count), 2)
