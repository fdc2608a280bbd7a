"""The learned ranker: one small network rates each candidate, and a second rates each code of the note."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from epicrisis_coding.candidates import Candidate, Features
from epicrisis_coding.findings import Finding
from epicrisis_shared.notes.context import Flags

Floats = NDArray[np.float32]

NETWORKS = ("candidate-ranker.npz", "code-ranker.npz")
LEAST_CHANCE = 0.002
# No training note was longer.
_MOST_CHANCES = 60


@dataclass(frozen=True)
class Network:
    names: list[str]
    hidden: Floats
    """Its last row is the bias, as is the last number of `output`."""
    output: Floats

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(arrays["names"].tolist(), arrays["hidden"], arrays["output"])

    def save(self, path: Path) -> None:
        np.savez(path, names=self.names, hidden=self.hidden, output=self.output)

    def rate(self, candidates: Sequence[Candidate]) -> None:
        for each, chance in zip(
            candidates, self.chances([each.features for each in candidates]), strict=True
        ):
            each.chance = chance

    def chances(self, rows: Sequence[Features]) -> list[float]:
        # `einsum` stays on this thread, where BLAS would start its own and take cores from other requests.
        states = np.einsum("ij,jk->ik", tabulate(rows, self.names), self.hidden[:-1]) + self.hidden[-1]
        logits = np.einsum("ij,j->i", states.clip(0), self.output[:-1]) + self.output[-1]
        return list(np.exp(-np.logaddexp(0, -logits)).tolist())


def tabulate(rows: Sequence[Features], names: Sequence[str]) -> Floats:
    values = chain.from_iterable(map(row.get, names, repeat(0)) for row in rows)
    return np.fromiter(values, np.float32, len(rows) * len(names)).reshape(len(rows), len(names))


@dataclass(slots=True)
class Ranked:
    best: Candidate
    rival: Candidate | None
    """That which took its words, if it has no finding of its own."""
    features: Features
    score: float = 0


def gather_codes(candidates: Iterable[Candidate], findings: Sequence[Finding]) -> dict[str, Ranked]:
    """Sums up each code's candidates, and how they fare against the others."""
    holders = {word: each for each in reversed(findings) for word in chain(*each.candidate.parts)}
    by_code, chosen, by_category = defaultdict(list), defaultdict(list), defaultdict(list)
    by_letter: dict[str, float] = defaultdict(float)
    for candidate in sorted(candidates, key=lambda each: -each.chance):
        if candidate.chance >= LEAST_CHANCE:
            by_code[candidate.code].append(candidate)
    for finding in sorted(findings, key=lambda each: -each.candidate.chance):
        chosen[finding.candidate.code].append(finding)
    for code, own in by_code.items():
        by_category[code[:3]].append(own[0])
        by_letter[code[0]] += own[0].chance
    total = sum(by_letter.values())
    codes = {}
    for code, own in by_code.items():
        best = own[0]
        holder = (
            chosen[code][0]
            if chosen[code]
            else next(filter(None, map(holders.get, chain(*best.parts))), None)
        )
        rival = holder.candidate if holder and not chosen[code] else None
        kin = next((each.chance for each in by_category[code[:3]] if each is not best), 0)
        flags = [each.flags for each in chosen[code] or filter(None, [holder])]
        features = best.features | {
            "chance": best.chance,
            "logit": math.log(best.chance / (1.001 - best.chance)),
            "second_chance": own[1].chance if len(own) > 1 else 0,
            "chances": math.log1p(sum(each.chance for each in own)),
            "findings": math.log1p(len(chosen[code])),
            "rival": rival.chance if rival else 0,
            "rival_is_kin": bool(rival and rival.code[:3] == code[:3]),
            "rival_is_longer": bool(rival and rival.words > best.words),
            "kin": kin,
            "same_letter": (by_letter[code[0]] - best.chance) / (1 + total),
            "all_chances": math.log1p(min(total, _MOST_CHANCES)),
            **{
                name: sum(values) / len(values)
                for name, *values in zip(Flags._fields, *flags, strict=True)
                if values
            },
        }
        codes[code] = Ranked(best, rival, features)
    return codes
