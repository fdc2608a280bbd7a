"""The codes for a disease that a relative has, or that the patient once had."""

import re

from epicrisis_coding.icd.marks import Marks
from epicrisis_coding.icd.names import Names
from epicrisis_coding.icd.tabular import Codes, references

_SECTION = "section Z77-Z99"
# "History of" leaves a chronic disease active. These end, unless their title says otherwise.
_PASSING = re.compile(r"[ABCSTOP]|D[0-3]|J[012]")
_LASTING = re.compile(r"chronic|immunodeficiency|herpes|hepatitis|leukemia|myeloma|secondary", re.IGNORECASE)


class History:
    def __init__(self, names: Names) -> None:
        self._tabular, self._specifier = names.tabular, names.specifier
        self._named = {
            kind: {self._prefix(code): history for code, history in codes.items()} | codes
            for kind, codes in names.histories.items()
        }
        # From notes such as "Conditions classifiable to C50.-". The deeper a code, the better it fits.
        self._ranges: dict[str, list[tuple[Codes, str]]] = {"personal": [], "family": []}
        for code in sorted(self._tabular.below(_SECTION), key=len, reverse=True):
            node = self._tabular[code]
            if kind := self.kind(code):
                self._ranges[kind] += [
                    (codes, code)
                    for note in node.notes.get("inclusionTerm", ())
                    for codes in references(note)
                ]

    def kind(self, code: str) -> str | None:
        """`personal` or `family`, if it is itself the code of a history."""
        return next(
            (kind for kind in self._named if self._tabular.title(code).lower().startswith(f"{kind} history")),
            None,
        )

    def family(self, code: str, said: Marks) -> str | None:
        return self._by_name("family", code) or self._by_range("family", code, said)

    def is_over(self, code: str) -> bool:
        """Whether a history of it means that it has ended."""
        title = self._tabular.title(code)
        is_passing = (_PASSING.match(code) or "acute" in title.lower()) and not _LASTING.search(title)
        return bool(is_passing or self._by_name("personal", code))

    def personal(self, code: str, said: Marks) -> str | None:
        return self._by_name("personal", code) or self._by_range("personal", code, said)

    def _by_name(self, kind: str, code: str) -> str | None:
        named = self._named[kind]
        found = next(
            (named[code[:length]] for length in range(len(code), 2, -1) if code[:length] in named), None
        )
        return found and self._billable(found, Marks())

    def _prefix(self, code: str) -> str:
        """A name leads to a disease's default code, and stands for the more specific ones too."""
        return (
            code.rstrip("09")
            if "." in code and (code[-1] == "9" or "unspecified" in self._tabular.title(code))
            else code
        )

    def _by_range(self, kind: str, code: str, said: Marks) -> str | None:
        found = next((history for codes, history in self._ranges[kind] if codes.holds(code)), None)
        return found and self._billable(found, said | self._specifier.details(code))

    def _billable(self, code: str, said: Marks) -> str | None:
        code = self._specifier.specify(code, said)
        return code if self._tabular.is_billable(code) else None
