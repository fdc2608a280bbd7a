"""Codes that may not stand together. Each function yields a code that gives way, and the one that stays."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby, islice, takewhile

from epicrisis_coding.icd.marks import SIDES, Marks, title_marks
from epicrisis_coding.icd.specifying import Specifier
from epicrisis_coding.icd.tabular import Codes, Tabular

Yielding = Iterator[tuple[str, str]]

_GENERAL, _RESULTS = Codes("R50", "R69"), "R70"
_SIGN = re.compile(
    r"\b(?:mass|lump|murmur|ascites|shock|coma|sepsis|convulsions|cachexia|hypoxemia)", re.IGNORECASE
)
# These diagnoses have no symptoms to explain.
_SILENT = re.compile(r"hypertension|lipid|cholesterol|obesity|without complications|nicotine", re.IGNORECASE)
# Outside chapter R.
_SYMPTOM = re.compile(r"Pain in|Myalgia|Otalgia|Pruritus, |Ocular pain|Visual discomfort")


def less_specific(codes: Sequence[str], tabular: Tabular, specifier: Specifier) -> Yielding:
    """Within a category, or for an unspecified code within its letter: anemia beside sickle-cell anemia."""
    for _, kin in groupby(sorted(codes), lambda code: code[0]):
        details = {code: specifier.details(code) for code in kin}
        for code, own in details.items():
            is_default = "unspecified" in tabular.title(code).lower()
            says_nothing = is_default and own <= specifier.details(code[:3])
            for other, more in details.items():
                if other[:3] == code[:3]:
                    stages = [
                        sorted(mark for mark in each if mark[0].isdigit())
                        for each in (own - more, more - own)
                    ]
                    is_earlier = (
                        len(own ^ more) == 2
                        and all(stages)
                        and stages[0] < stages[1]
                        and "stage" in tabular.title(code)
                    )
                    is_better = (
                        own < more
                        or is_earlier
                        or (says_nothing and not more <= own and not _is_another(code, other, tabular))
                    )
                else:
                    is_better = says_nothing and own < more and " with " not in tabular.title(other)
                if is_better:
                    yield code, other
                    break


def _is_another(code: str, other: str, tabular: Tabular) -> bool:
    """In "Overweight and obesity", unspecified obesity is no vaguer overweight."""
    return " and " in tabular.title(code[:3]) and title_marks(tabular.title(code))[0].isdisjoint(
        title_marks(tabular.title(other))[1]
    )


def explained_symptoms(
    sentences: Mapping[str, set[int]], topics: Container[str], tabular: Tabular
) -> Yielding:
    """A symptom gives way to a diagnosis of its sentence or its body system.

    A general one, such as fever, gives way to any, unless it is among the `topics`, which open a sentence.
    """
    symptoms = {code: None for code in sentences if _is_symptom(code, tabular)}
    diagnoses = [
        code
        for code in sentences
        if code < "V" and code[0] != "R" and code not in symptoms and not _SILENT.search(tabular.title(code))
    ]
    systems = {code: _heading(tabular, code, -1) for code in diagnoses}
    for code in symptoms:
        causes = [cause for cause in diagnoses if not sentences[cause].isdisjoint(sentences[code])]
        if code[0] == "R":
            system = _heading(tabular, code, -2) - _heading(tabular, code, -1)
            causes += [cause for cause in diagnoses if system & systems[cause]]
        else:
            site = title_marks(tabular.title(code))[0] - SIDES
            causes += [
                cause
                for cause in diagnoses
                if cause[0] == code[0] and (code[0] != "M" or site & title_marks(tabular.title(cause))[0])
            ]
        if _GENERAL.holds(code) and code not in topics:
            causes += diagnoses[:1]
        asked = (codes for cause in causes for codes in tabular.references(cause, "useAdditionalCode"))
        if causes and not any(codes.holds(code) for codes in asked):
            yield code, causes[0]


def _is_symptom(code: str, tabular: Tabular) -> bool:
    """Not an abnormal result, nor a sign that the list expects beside its cause, such as septic shock."""
    title = tabular.title(code)
    if code[0] != "R":
        return bool(_SYMPTOM.match(title))
    return code < _RESULTS and not (tabular.references(code, "codeFirst") or _SIGN.search(title))


def excluded(scores: Mapping[str, float], tabular: Tabular) -> Yielding:
    """Of two codes that an Excludes1 note sets apart, the one that says less gives way."""
    codes = sorted(scores)
    pairs = {
        (code, other)
        for code in codes
        for span in tabular.references(code, "excludes1")
        # A note high in the tree may name a range that the code itself lies in.
        if not span.holds(code)
        for other in takewhile(span.holds, islice(codes, bisect_left(codes, span.first), None))
    }

    def weight(code: str, other: str) -> tuple[bool, bool, bool, float, str]:
        """Within a category the graver codes come later, as dependence does after abuse."""
        is_apart, title = code[:3] != other[:3], tabular.title(code).lower()
        is_vague = "unspecified" in title and (is_apart or " use, unspecified" in title)
        return code[0] not in "RZ", not is_vague, (other, code) in pairs, scores[code] * is_apart, code

    gone: set[str] = set()
    for pair in sorted(pairs):
        loser, winner = pair if weight(*pair) < weight(*reversed(pair)) else reversed(pair)
        if gone.isdisjoint(pair):
            gone.add(loser)
            yield loser, winner


def _heading(tabular: Tabular, code: str, level: int) -> Marks:
    """Of its chapter at -1, or its section at -2."""
    return (
        title_marks(tabular[list(tabular.lineage(code))[level]].title)[0] - title_marks("system and other")[0]
    )
