"""A weighted mean of two models' probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from epicrisis_coding.classifiers.classification import Classification, Clue, Model
from epicrisis_shared.bundle import Bundle


@dataclass(frozen=True)
class _Member(Bundle):
    """A model whose files lie in an ensemble's folder, under a prefix."""

    prefix: str

    def file(self, name: str) -> Path:
        return super().file(self.prefix + name)


def member_prefix(number: int) -> str:
    return f"member{number + 1}-"


def member_bundles(bundle: Bundle) -> list[Bundle]:
    outer = bundle.prefix if isinstance(bundle, _Member) else ""
    return [
        _Member(bundle.folder, bundle.manifest.model_copy(update={"settings": own}), outer + member_prefix(n))
        for n, own in enumerate(bundle.manifest.settings["members"])
    ]


class EnsembleModel:
    def __init__(self, first: Model, second: Model, weight: float) -> None:
        self._first, self._second, self._weight = first, second, weight
        self.device = "cuda" if "cuda" in (first.device, second.device) else "cpu"

    def classify(self, text: str) -> Classification:
        return blend(self._first.classify(text), self._second.classify(text), self._weight)


def blend(first: Classification, second: Classification, weight: float) -> Classification:
    """`weight` is the first's. A label's evidence comes from the model that adds more to its score."""
    of_first, of_second = weight * first.scores, (1 - weight) * second.scores

    def clues(label: int) -> Sequence[Clue]:
        more, less = (first, second) if of_first[label] >= of_second[label] else (second, first)
        return more.clues(label) or less.clues(label)

    return Classification(of_first + of_second, clues)
