"""What every kind of model answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MOST_SPANS = 3
# Next to the strongest clue, much weaker ones are noise.
_LEAST_SHARE = 0.3


class Clue(NamedTuple):
    strength: float
    """Comparable only with the same model's other clues for the same label."""
    start: int
    end: int


@dataclass(frozen=True)
class Classification:
    scores: Floats
    """A probability for each of the manifest's labels."""
    clues: Callable[[int], Sequence[Clue]] = field(repr=False)

    def evidence(self, label: int) -> list[tuple[int, int]]:
        """The few spans that most support a label, strongest first. They are whole words, and disjoint."""
        clues = sorted((clue for clue in self.clues(label) if clue.strength > 0), reverse=True)
        spans: list[tuple[int, int]] = []
        for strength, start, end in clues:
            if strength < _LEAST_SHARE * clues[0].strength:
                break
            touched = [n for n, span in enumerate(spans) if span[0] <= end + 1 and start <= span[1] + 1]
            if len(touched) == 1:
                first, last = spans[touched[0]]
                spans[touched[0]] = min(first, start), max(last, end)
            elif not touched and len(spans) < MOST_SPANS:
                spans.append((start, end))
        return spans

    def best(self, count: int) -> list[int]:
        """The likeliest labels, in order."""
        return list(np.argsort(-self.scores, kind="stable")[:count].tolist())


class Model(Protocol):
    device: str

    def classify(self, text: str) -> Classification: ...
