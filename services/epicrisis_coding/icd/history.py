"""The codes for a disease that a relative has, or that the patient once had."""

import re

from epicrisis_coding.icd.marks import Marks
from epicrisis_coding.icd.names import Names
from epicrisis_coding.icd.specifying import Specifier
from epicrisis_coding.icd.tabular import Codes, references

_SECTION = "section Z77-Z99"
# "History of" leaves a chronic disease active. These end, unless their title says otherwise.
_PASSING = re.compile(r"[ABCSTOP]|D[0-3]|J[012]")
_LASTING = re.compile(r"chronic|immunodeficiency|herpes|hepatitis|leukemia|myeloma|secondary", re.IGNORECASE)


class History:
    def __init__(self, names: Names, specifier: Specifier) -> None:
        self._tabular, self._named, self._specifier = names.tabular, names.histories, specifier
        # From notes such as "Conditions classifiable to C50.-". The deeper a code, the better it fits.
        self._ranges: dict[str, list[tuple[Codes, str]]] = {"personal": [], "family": []}
        for code in sorted(self._tabular.below(_SECTION), key=len, reverse=True):
            node = self._tabular[code]
            if kind := self.kind(code):
                self._ranges[kind] += [(codes, code) for note in node.notes.get("inclusionTerm", ()) for codes in references(note)]

    def kind(self, code: str) -> str | None:
        """`personal` or `family`, if it is itself the code of a history."""
        return next((kind for kind in self._named if self._tabular.title(code).lower().startswith(f"{kind} history")), None)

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
        named, stem = self._named[kind], self._tabular.stem(code)
        # The names are those of a disease's default code, which "left" or "acute" may have changed.
        kin = [stem, *(each for each in self._tabular[self._tabular[stem].parent].children if len(stem) > len("A00.0"))]
        found = next((named[each] for each in kin if each in named), None)
        return found and self._specifier.specify(found, Marks())

    def _by_range(self, kind: str, code: str, said: Marks) -> str | None:
        found = next((history for codes, history in self._ranges[kind] if codes.holds(code)), None)
        return found and self._specifier.specify(found, said | self._specifier.details(code))
