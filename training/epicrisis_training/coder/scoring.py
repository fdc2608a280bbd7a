"""MAP, micro and macro F1 of any coder, and the threshold that serves it best."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from epicrisis_coding.classifiers import Classification
from epicrisis_training.coder.notes import CodedNote

DEPTH = 100
"""How many of a note's ranked codes count."""


Ranking = Sequence[tuple[str, float, bool]]
"""Codes, best first, each with its score and whether it is assigned."""


class CodingScores(BaseModel):
    notes: int
    map: float
    """Over the notes that have codes. A code that the model lacks counts as missed."""
    micro_precision: float
    micro_recall: float
    micro_f1: float
    macro_f1: float
    """Over the codes that some note has, or is assigned."""

    def describe(self) -> str:
        return (
            f"Notes     {self.notes:,}\nMAP       {self.map:.4f}\n"
            f"Micro F1  {self.micro_f1:.4f} (precision {self.micro_precision:.4f}, "
            f"recall {self.micro_recall:.4f})\nMacro F1  {self.macro_f1:.4f}"
        )


def rank(classification: Classification, labels: Sequence[str], threshold: float) -> Ranking:
    best = classification.best(DEPTH)
    pairs = zip(best, classification.scores[best].tolist(), strict=True)
    return [(labels[label], score, score >= threshold) for label, score in pairs]


def average_precision(ranked: Sequence[str], gold: set[str]) -> float:
    places = [place for place, code in enumerate(ranked, 1) if code in gold]
    return sum(n / place for n, place in enumerate(places, 1)) / len(gold)


def score_rankings(notes: Sequence[CodedNote], rankings: Sequence[Ranking]) -> CodingScores:
    precisions: list[float] = []
    right, assigned, expected = Counter[str](), Counter[str](), Counter[str]()
    for note, ranking in zip(notes, rankings, strict=True):
        gold, top = set(note.codes), ranking[:DEPTH]
        if gold:
            precisions.append(average_precision([code for code, _, _ in top], gold))
        chosen = {code for code, _, is_assigned in top if is_assigned}
        right.update(chosen & gold)
        assigned.update(chosen)
        expected.update(gold)
    either = assigned + expected
    return CodingScores(
        notes=len(notes),
        map=round(fmean(precisions), 4),
        micro_precision=round(right.total() / max(assigned.total(), 1), 4),
        micro_recall=round(right.total() / expected.total(), 4),
        micro_f1=round(2 * right.total() / either.total(), 4),
        macro_f1=round(fmean(2 * right[code] / count for code, count in either.items()), 4),
    )


def fit_threshold(notes: Sequence[CodedNote], rankings: Sequence[Ranking]) -> float:
    """That of the best micro F1, halfway between the last score that it takes and the next."""
    pairs = zip(notes, rankings, strict=True)
    scores, hits = np.array([(s, code in note.codes) for note, ranking in pairs for code, s, _ in ranking]).T
    # Equal scores are taken or left together.
    negated, level, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    expected = sum(len(note.codes) for note in notes)
    best = np.argmax(np.bincount(level, hits).cumsum() / (counts.cumsum() + expected))
    return float(np.append(-negated, 0)[best : best + 2].mean())
