"""Which of a note's ranked codes a coder would assign, and why not the others."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from epicrisis_coding.candidates import Candidate
from epicrisis_coding.icd.combinations import Combiner
from epicrisis_coding.icd.conflicts import Yielding, excluded, explained_symptoms, less_specific
from epicrisis_coding.icd.gestation import Gestation, find_gestation, is_obstetric
from epicrisis_coding.icd.history import History
from epicrisis_coding.icd.marks import Marks, marks_around, marks_of
from epicrisis_coding.icd.names import Names
from epicrisis_coding.icd.specifying import Specifier
from epicrisis_coding.ranker import Finding, Ranked
from epicrisis_coding.reading import Reading
from epicrisis_coding.verdicts import Ledger, Verdict, objection
from epicrisis_shared.schemas.codes import Reason, Setting

# The ranker learned from coders who pass over much, so a code's very name needs little of it.
_LEAST_FOR_NAME, _LEAST_FOR_NAME_APART, _LEAST_FOR_OTHERS = 0.08, 0.2, 0.4
# What a code that the rules lead to inherits of the score of the code that led there.
_INHERITED = 0.5


class Rules:
    def __init__(self, names: Names, specifier: Specifier) -> None:
        self._tabular, self._specifier = names.tabular, specifier
        self._history, self._combiner = History(names, specifier), Combiner(names, specifier)

    def judge(
        self, reading: Reading, findings: Sequence[Finding], codes: dict[str, Ranked], setting: Setting
    ) -> list[Verdict]:
        ledger = Ledger(reading, codes)
        wordings: dict[str, Marks] = {}
        sentences: dict[str, set[int]] = defaultdict(set)
        topics: set[str] = set()
        gestation = find_gestation(reading.note.text)
        for finding in findings:
            parts, code = finding.candidate.parts, finding.candidate.code
            if _is_sure(finding.candidate, codes[code].score):
                wording = marks_of(reading.note.keys[word] for word in chain(*parts))
                if own := self._enter(finding, reading, wording, ledger, setting, gestation):
                    wordings.setdefault(own, wording)
                    sentences[own].add(reading.sentences[first := min(words.start for words in parts)])
                    if reading.opens_sentence(first):
                        topics.add(own)

        self._withdraw(
            ledger, "less_specific", less_specific(ledger.assigned(), self._tabular, self._specifier)
        )
        self._combine(ledger, {code: wordings[code] for code in ledger.assigned() if code in wordings})
        left = {code: sentences[code] for code in ledger.assigned()}
        self._withdraw(ledger, "symptom", explained_symptoms(left, topics, self._tabular))
        self._withdraw(
            ledger,
            "excludes1",
            excluded({code: ledger[code].score for code in ledger.assigned()}, self._tabular),
        )
        return ledger.verdicts()

    def _enter(
        self,
        finding: Finding,
        reading: Reading,
        wording: Marks,
        ledger: Ledger,
        setting: Setting,
        gestation: Gestation | None,
    ) -> str | None:
        """Gives the finding's code, if it is a condition that the patient has now."""
        parts, named, flags = finding.candidate.parts, finding.candidate.code, finding.flags
        code = self._specifier.specify(
            named,
            marks_around(reading, parts)
            | (gestation.trimester if gestation and is_obstetric(named) else Marks()),
        )
        spans, score = reading.spans(parts), _INHERITED * ledger[named].score
        kind = self._history.kind(code)
        # The cue may be part of what the code stands for: a family history, or a screening.
        is_encounter = self._tabular.title(code).startswith("Encounter for")
        reason = objection(
            flags._replace(
                family=flags.family and kind != "family", hypothetical=flags.hypothetical and not is_encounter
            ),
            setting,
        )
        history: tuple[str | None, Reason] = None, "documented"
        if reason == "relative":
            history = self._history.family(code, wording), "family_history"
        elif not reason and flags.historical and not kind and self._history.is_over(code):
            reason, history = "past", (self._history.personal(code, wording), "personal_history")
        if history[0] and self._tabular.is_billable(history[0]):
            ledger.enter(Verdict(history[0], score, history[1], spans))
        if reason:
            ledger.enter(Verdict(named, 0, reason, spans, history[0]))
            return None
        if code != named or not self._tabular.is_billable(code):
            why: Reason = "less_specific" if self._tabular.is_billable(named) else "not_billable"
            ledger.enter(Verdict(named, 0, why, spans, code if code != named else None))
        if not self._tabular.is_billable(code):
            return None
        own: Reason = (
            "documented" if not kind else "family_history" if kind == "family" else "personal_history"
        )
        ledger.enter(Verdict(code, score, own, spans))
        if gestation and is_obstetric(code):
            ledger.enter(Verdict(gestation.code, score, "documented", [gestation.span]))
        return None if kind else code

    def _combine(self, ledger: Ledger, present: dict[str, Marks]) -> None:
        combinations = list(self._combiner.combine(present))
        for code, parts in combinations:
            spans = [span for part in parts for span in ledger[part].evidence]
            ledger.enter(
                Verdict(code, _INHERITED * min(ledger[part].score for part in parts), "combination", spans)
            )
        kept = {code for code, _ in combinations}
        kept |= {part for code, parts in combinations for part in parts if self._combiner.needs(code, part)}
        for code, (underlying, *others) in combinations:
            # A code for the same disease with another complication stays.
            is_another = underlying[:3] == code[:3] and " with " in self._tabular.title(underlying)
            for part in {*others, *([] if is_another else [underlying])} - kept:
                ledger.withdraw(part, "combined", code)
        self._withdraw(
            ledger, "less_specific", less_specific(ledger.assigned(), self._tabular, self._specifier)
        )

    @staticmethod
    def _withdraw(ledger: Ledger, reason: Reason, pairs: Yielding) -> None:
        for code, other in pairs:
            ledger.withdraw(code, reason, other)


def _is_sure(candidate: Candidate, score: float) -> bool:
    if not candidate.is_name:
        return min(candidate.chance, score) >= _LEAST_FOR_OTHERS
    return (candidate.chance + score) / 2 >= (
        _LEAST_FOR_NAME if len(candidate.parts) == 1 else _LEAST_FOR_NAME_APART
    )
