"""Codes that may not stand together. Each function yields a code that gives way, and the one that it gives way to."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice, permutations, takewhile

from epicrisis_coding.icd.marks import Marks, title_marks
from epicrisis_coding.icd.specifying import Specifier
from epicrisis_coding.icd.tabular import Tabular

Yielding = Iterator[tuple[str, str]]

_SYMPTOMS = "R"


def less_specific(codes: Sequence[str], specifier: Specifier) -> Yielding:
    for _, kin in groupby(sorted(codes), lambda code: code[:3]):
        for code, other in permutations(kin, 2):
            if specifier.details(code) < specifier.details(other):
                yield code, other


def explained_symptoms(sentences: Mapping[str, set[int]], tabular: Tabular) -> Yielding:
    """A symptom is not coded beside a diagnosis of the same body system, or in the same sentence as any."""
    diagnoses = [code for code in sentences if code < _SYMPTOMS or code[0] in "SU"]
    by_chapter = {_heading(tabular, code, -1): code for code in reversed(diagnoses)}
    by_sentence = {sentence: code for code in reversed(diagnoses) for sentence in sentences[code]}
    for code in (code for code in sentences if code[0] == _SYMPTOMS):
        system = _heading(tabular, code, -2) - _heading(tabular, code, -1)
        causes = [cause for chapter, cause in by_chapter.items() if system & chapter]
        causes += [by_sentence[sentence] for sentence in sorted(sentences[code]) if sentence in by_sentence]
        if causes:
            yield code, causes[0]


def excluded(scores: Mapping[str, float], tabular: Tabular) -> Yielding:
    """A code with an Excludes1 note gives way to the code that it names. If both have one, the less likely does."""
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
    return title_marks(tabular[list(tabular.lineage(code))[level]].title)[0] - title_marks("system and other")[0]
