"""The weeks of a pregnancy. They settle an obstetric code's trimester, and have a code of their own."""

import re
from typing import NamedTuple

from epicrisis_coding.icd.marks import Marks, title_marks

# The surest first: "born at 32 weeks" may be the patient's own past. "Return in 12 weeks" is none.
_WEEKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(\d\d?) ?(?:weeks|wks?|semanas)'? (?:of |de )?(?:gestation|gestación|pregnant|embarazo|EGA)\b",
        r"\b(\d\d?)w ?\dd\b",
        r"\b(?:at|gestante de|embarazo de|gestación de) (\d\d?) ?(?:weeks|wks?|w|semanas)\b",
    )
]
_SECOND_TRIMESTER, _THIRD_TRIMESTER = 14, 28
_FIRST_CODED, _LAST_CODED = 8, 42


class Gestation(NamedTuple):
    code: str
    trimester: Marks
    span: tuple[int, int]


def is_obstetric(code: str) -> bool:
    """The guidelines give no weeks of gestation to an abortive outcome, or to the puerperium."""
    return "O09" <= code < "O85" or code.startswith("Z34")


def find_gestation(text: str) -> Gestation | None:
    if not (match := next(filter(None, (pattern.search(text) for pattern in _WEEKS)), None)):
        return None
    weeks = int(match[1])
    trimester = ("first", "second", "third")[(weeks >= _SECOND_TRIMESTER) + (weeks >= _THIRD_TRIMESTER)]
    digits = "01" if weeks < _FIRST_CODED else "49" if weeks > _LAST_CODED else f"{weeks:02}"
    return Gestation(f"Z3A.{digits}", title_marks(f"{trimester} trimester")[0], match.span())
