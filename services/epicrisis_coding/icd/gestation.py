"""The weeks of a pregnancy. They settle an obstetric code's trimester, and have a code of their own."""

import re
from typing import NamedTuple

from epicrisis_coding.icd.marks import Marks, title_marks

# "At 29 weeks" and "gestante de 29 semanas", but not "return in 12 weeks".
_WEEKS = re.compile(
    r"\b(?:at|gestante de|embarazo de|gestación de) (?P<a>\d\d?) ?(?:weeks|wks?|w\d?d?|semanas)\b"
    r"|\b(?P<b>\d\d?) ?(?:weeks|wks?|semanas)'? (?:of |de )?(?:gestation|gestación|pregnant|embarazo|EGA)\b",
    re.IGNORECASE,
)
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
    """From the first that the note gives."""
    if not (match := _WEEKS.search(text)):
        return None
    weeks = int(match["a"] or match["b"])
    trimester = ("first", "second", "third")[(weeks >= _SECOND_TRIMESTER) + (weeks >= _THIRD_TRIMESTER)]
    digits = "01" if weeks < _FIRST_CODED else "49" if weeks > _LAST_CODED else f"{weeks:02}"
    return Gestation(f"Z3A.{digits}", title_marks(f"{trimester} trimester")[0], match.span())
