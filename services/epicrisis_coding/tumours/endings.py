"""The parts of a code, and what a mention's own words say of them.

A code is a histology, a behaviour, perhaps a grade, and `/H` if the mention says more than the code's title.
"""

import re
from typing import NamedTuple, Self

CODE = re.compile(r"(\d{4})/(\d)(\d?)(/H|)")
METASTATIC = "6"

# These read a phrase's keys: in lower case, without accents or plurals.
GRADING = re.compile(r"(?:g ?(?:[1-4]|i{1,3}|iv)|grado|(?:in|des)?diferenciad[oa]|gleason|fu?h?u?rman) ")
WITHOUT_METASTASIS = re.compile(r"(?:\b[cpy]*|[\dx][abc]?)m ?[0x] ")
_WITH_METASTASIS = re.compile(r"metasta|disemina|estadio iv|(?:\b[cpy]*|[\dx][abc]?)m ?1")
_GRADES = {
    "4": r"indiferenciad|desdiferenciad|anaplasic",
    "3": r"(?:pobre|escasa|poco|mal)\w* diferenciad|alto grado",
    "2": r"moderada\w* diferenciad|grado intermedio",
    "1": r"bien diferenciad|bajo grado",
}
_NUMBERED = re.compile(r"\b(?:g|(?:grado|f\w+rman)(?: [a-z]{3,})? )((?: ?(?:[1-4]|iv|i{1,3})\b)+)")
_NUMBERS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


class Morphology(NamedTuple):
    histology: str
    behaviour: str
    grade: str
    detail: str

    @classmethod
    def of(cls, code: str) -> Self:
        return cls._make(CODE.findall(code)[0])

    @property
    def code(self) -> str:
        return f"{self.histology}/{self.behaviour}{self.grade}{self.detail}"

    def labels(self) -> list[str]:
        """Those of the classifier, which rates each part apart."""
        return [f"{part} {value}" for part, value in zip(self._fields, self, strict=True)]


def stated_grade(key: str) -> str:
    """Of a range such as II-III, the higher."""
    if match := _NUMBERED.search(key):
        return _NUMBERS.get(last := match[1].split()[-1], last)
    return next((grade for grade, pattern in _GRADES.items() if re.search(pattern, key)), "")


def is_metastatic(key: str) -> bool:
    return bool(_WITH_METASTASIS.search(key))
