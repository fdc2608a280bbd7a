"""Which of a note's ranked codes a coder would assign, and why not the others."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from epicrisis_coding.findings import Finding, is_sure
from epicrisis_coding.icd.combinations import Combiner
from epicrisis_coding.icd.conflicts import Yielding, excluded, explained_symptoms, less_specific
from epicrisis_coding.icd.gestation import find_gestation, is_obstetric
from epicrisis_coding.icd.history import History
from epicrisis_coding.icd.marks import Marks, listed, marks_of
from epicrisis_coding.icd.specifying import Specifier
from epicrisis_coding.icd.surroundings import marks_around, sentence_around
from epicrisis_coding.icd.tabular import Tabular
from epicrisis_coding.ranker import Ranked
from epicrisis_coding.reading import Reading
from epicrisis_coding.verdicts import Ledger, Verdict, objection
from epicrisis_shared.schemas.codes import Reason, Setting

# What a code that the rules lead to inherits of the score of the code that led there.
_INHERITED = 0.5
# The guidelines code these only when confirmed, for inpatients too.
_ONLY_CONFIRMED = re.compile(r"\bHIV\b|COVID-19|Zika|Influenza due to (?:other )?identified")
_UNLIKELY, _NOT_KIN = listed("unlikely"), listed("not_kin")
_HISTORIES: dict[str | None, Reason] = {"personal": "personal_history", "family": "family_history"}


@dataclass(frozen=True)
class Rules:
    tabular: Tabular
    specifier: Specifier
    history: History
    combiner: Combiner


class Assignment:
    """The rules at work on one note."""

    def __init__(self, rules: Rules, reading: Reading, codes: Mapping[str, Ranked], setting: Setting) -> None:
        self._rules, self._reading, self._codes, self._setting = rules, reading, codes, setting
        self._ledger, self._gestation = Ledger(reading, codes), find_gestation(reading.note.text)
        # Of the patient's present conditions: their words, where they stand, and which open a sentence.
        self._wordings: dict[str, Marks] = {}
        self._sentences: dict[str, set[int]] = defaultdict(set)
        self._topics: set[str] = set()

    def judge(self, findings: Sequence[Finding]) -> list[Verdict]:
        ledger, tabular = self._ledger, self._rules.tabular
        sure = [each for each in findings if is_sure(each.candidate)]
        # Where a note uses a code's very name, words that are only like it must not overturn a denial.
        named = {each.candidate.code for each in sure if each.candidate.is_name}
        for finding in self._with_parts(
            [each for each in sure if each.candidate.is_name or each.candidate.code not in named]
        ):
            for code in self._specify(finding):
                self._enter(finding, code)
        self._withdraw_less_specific()
        self._combine()
        self._withdraw_less_specific()
        sentences = {code: self._sentences[code] for code in ledger.assigned()}
        self._withdraw("symptom", explained_symptoms(sentences, self._topics, tabular))
        self._withdraw(
            "excludes1", excluded({code: ledger[code].score for code in ledger.assigned()}, tabular)
        )
        return ledger.verdicts()

    def _with_parts(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        """A combination that one phrase names may need the code of a part too: "diabetic CKD stage 3"."""
        beaten = defaultdict(list)
        for ranked in self._codes.values():
            if ranked.rival and is_sure(ranked.best):
                beaten[id(ranked.rival)].append(ranked.best)
        for finding in findings:
            yield finding
            parts = [
                each
                for each in beaten[id(finding.candidate)]
                if self._rules.combiner.needs(finding.candidate.code, each.code)
            ]
            if parts:
                yield Finding(max(parts, key=lambda each: (each.is_name, each.chance)), finding.flags)

    def _specify(self, finding: Finding) -> list[str]:
        named = finding.candidate.code
        said = marks_around(self._reading, finding.candidate.parts)
        if self._gestation and is_obstetric(named):
            said |= self._gestation.trimester
        return self._rules.specifier.specify_sides(named, said)

    def _enter(self, finding: Finding, code: str) -> None:
        reading, ledger, tabular = self._reading, self._ledger, self._rules.tabular
        parts, named = finding.candidate.parts, finding.candidate.code
        spans, score = reading.spans(parts), _INHERITED * ledger[named].score
        wording = marks_of(reading.note.keys[word] for word in chain(*parts))
        reason, instead = self._object(finding, code, wording)
        if instead:
            ledger.enter(
                Verdict(
                    instead, score, "family_history" if reason == "relative" else "personal_history", spans
                )
            )
        if reason:
            ledger.enter(Verdict(named, 0, reason, spans, instead))
            return
        if code != named:
            ledger.enter(
                Verdict(
                    named, 0, "less_specific" if tabular.is_billable(named) else "not_billable", spans, code
                )
            )
        if not tabular.is_billable(code):
            ledger.enter(Verdict(code, score, "not_billable", spans))
            return
        if not tabular.is_billable(named):
            score = ledger[named].score  # A heading must not outrank the code that stands for it.
        kind = self._rules.history.kind(code)
        ledger.enter(Verdict(code, score, _HISTORIES.get(kind, "documented"), spans))
        if self._gestation and is_obstetric(code):
            ledger.enter(Verdict(self._gestation.code, score, "documented", [self._gestation.span]))
        if not kind:
            first = min(words.start for words in parts)
            self._wordings.setdefault(code, wording)
            self._sentences[code].add(reading.sentences[first])
            self._topics |= {code} if reading.opens_sentence(first) else set()

    def _object(self, finding: Finding, code: str, wording: Marks) -> tuple[Reason | None, str | None]:
        """Why the patient does not have it now, and the code of a history that then takes its place."""
        history, title, flags = self._rules.history, self._rules.tabular.title(code), finding.flags
        kind, keys = history.kind(code), self._reading.note.keys
        around = {keys[word] for word in sentence_around(self._reading, finding.candidate.parts[0][0])}
        # The cue may be part of what the code stands for: a family history, or a screening.
        flags = flags._replace(
            family=flags.family and kind != "family",
            hypothetical=flags.hypothetical and not title.startswith("Encounter for"),
        )
        is_strict = _ONLY_CONFIRMED.search(title) or not _UNLIKELY.isdisjoint(around)
        reason = objection(flags, "outpatient" if is_strict else self._setting)
        if reason == "relative":
            return reason, history.family(code, wording) if _NOT_KIN.isdisjoint(around) else None
        if not reason and flags.historical and not kind and history.is_over(code):
            return "past", history.personal(code, wording)
        return reason, None

    def _combine(self) -> None:
        ledger, combiner = self._ledger, self._rules.combiner
        present = {code: self._wordings[code] for code in ledger.assigned() if code in self._wordings}
        combinations = list(combiner.combine(present))
        for code, parts in combinations:
            spans = [span for part in parts for span in ledger[part].evidence]
            ledger.enter(Verdict(code, min(ledger[part].score for part in parts), "combination", spans))
        kept = {code for code, _ in combinations}
        kept |= {part for code, parts in combinations for part in parts if combiner.needs(code, part)}
        for code, (underlying, *others) in combinations:
            # A code for the same disease with another complication stays.
            is_another = underlying[:3] == code[:3] and " with " in self._rules.tabular.title(underlying)
            for part in {*others, *([] if is_another else [underlying])} - kept:
                ledger.withdraw(part, "combined", code)

    def _withdraw_less_specific(self) -> None:
        self._withdraw(
            "less_specific",
            less_specific(self._ledger.assigned(), self._rules.tabular, self._rules.specifier),
        )

    def _withdraw(self, reason: Reason, pairs: Yielding) -> None:
        for code, other in pairs:
            self._ledger.withdraw(code, reason, other)
