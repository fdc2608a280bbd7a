"""Codes that may not stand together. Each function yields a code that gives way, and the one that stays."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby, islice, takewhile

from epicrisis_coding.icd.marks import Marks, title_marks
from epicrisis_coding.icd.specifying import Specifier
from epicrisis_coding.icd.tabular import Tabular

Yielding = Iterator[tuple[str, str]]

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
                    is_better = own < more or (says_nothing and not more <= own)
                else:
                    is_better = says_nothing and own < more and " with " not in tabular.title(other)
                if is_better:
                    yield code, other
                    break


def explained_symptoms(
    sentences: Mapping[str, set[int]], topics: Container[str], tabular: Tabular
) -> Yielding:
    """A symptom is not coded beside a diagnosis.

    One of the `topics`, which open a sentence, may be a problem of its own. It gives way only to a diagnosis
    of its sentence or its body system.
    """
    symptoms = {code: None for code in sentences if code[0] == "R" or _SYMPTOM.match(tabular.title(code))}
    diagnoses = [
        code
        for code in sentences
        if code < "V" and code not in symptoms and not _SILENT.search(tabular.title(code))
    ]
    by_chapter = {_heading(tabular, code, -1): code for code in reversed(diagnoses)}
    by_sentence = {sentence: code for code in reversed(diagnoses) for sentence in sentences[code]}
    for code in symptoms:
        system = _heading(tabular, code, -1)
        if code[0] == "R":
            system = _heading(tabular, code, -2) - system
        causes = [by_sentence[sentence] for sentence in sorted(sentences[code]) if sentence in by_sentence]
        causes += [cause for chapter, cause in by_chapter.items() if system & chapter]
        causes += [] if code in topics else diagnoses[:1]
        asked = (codes for cause in causes for codes in tabular.references(cause, "useAdditionalCode"))
        if causes and not any(codes.holds(code) for codes in asked):
            yield code, causes[0]


def excluded(scores: Mapping[str, float], tabular: Tabular) -> Yielding:
    """A code gives way to one that its Excludes1 note names. If each names the other, the less likely does."""
    codes = sorted(scores)

    def named_by(code: str) -> Iterator[str]:
        for span in tabular.references(code, "excludes1"):
            # A note high in the tree may name a range that the code itself lies in.
            if not span.holds(code):
                yield from takewhile(span.holds, islice(codes, bisect_left(codes, span.first), None))

    gone: set[str] = set()
    for code in sorted(codes, key=scores.__getitem__):
        if winner := next((other for other in named_by(code) if other not in gone), None):
            gone.add(code)
            yield code, winner


def _heading(tabular: Tabular, code: str, level: int) -> Marks:
    """Of its chapter at -1, or its section at -2."""
    return (
        title_marks(tabular[list(tabular.lineage(code))[level]].title)[0] - title_marks("system and other")[0]
    )
