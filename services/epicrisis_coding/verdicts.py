"""What becomes of a code, in any system."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from epicrisis_coding.ranker import Ranked
from epicrisis_coding.reading import Reading
from epicrisis_shared.notes.context import Flags
from epicrisis_shared.schemas.codes import Reason, Setting

_ASSIGNING: frozenset[Reason] = frozenset(["documented", "combination", "personal_history", "family_history"])


@dataclass(slots=True)
class Verdict:
    code: str
    score: float
    reason: Reason
    evidence: list[tuple[int, int]] = field(default_factory=list)
    """Offsets in the normalised text."""
    see: str | None = None

    @property
    def assigned(self) -> bool:
        return self.reason in _ASSIGNING


def objection(flags: Flags, setting: Setting) -> Reason | None:
    """Why a finding is not the patient's own, if it is not."""
    if flags.negated:
        return "negated"
    if flags.hypothetical:
        return "hypothetical"
    if flags.uncertain and (setting != "inpatient" or flags.family):
        return "uncertain"
    return "relative" if flags.family else None


class Ledger:
    """The verdicts on one note. Each ranked code starts unassigned, until a finding says more of it."""

    def __init__(self, reading: Reading, codes: Mapping[str, Ranked]) -> None:
        self._verdicts: dict[str, Verdict] = {}
        self._entered: set[str] = set()
        for code, ranked in codes.items():
            rival = ranked.rival.code if ranked.rival else None
            evidence = reading.spans(ranked.best.parts)
            self._verdicts[code] = Verdict(
                code, ranked.score, "other_reading" if rival else "low_score", evidence, rival
            )

    def __getitem__(self, code: str) -> Verdict:
        return self._verdicts[code]

    def enter(self, verdict: Verdict) -> None:
        """One affirmed mention assigns a code, and the denied ones are then no evidence."""
        known = self._verdicts.get(code := verdict.code)
        if known is None or code not in self._entered or verdict.assigned > known.assigned:
            score = max(verdict.score, known.score if known else 0)
            self._verdicts[code] = replace(verdict, score=score, evidence=list(verdict.evidence))
            self._entered.add(code)
        elif verdict.assigned == known.assigned:
            known.evidence += verdict.evidence

    def withdraw(self, code: str, reason: Reason, see: str) -> None:
        self._verdicts[code].reason, self._verdicts[code].see = reason, see

    def assigned(self) -> list[str]:
        return [code for code, verdict in self._verdicts.items() if verdict.assigned]

    def verdicts(self) -> list[Verdict]:
        return list(self._verdicts.values())
