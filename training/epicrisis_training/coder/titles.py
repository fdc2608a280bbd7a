"""The optional table of what codes are called, and what they belong to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from epicrisis_shared.files import fault
from epicrisis_shared.tables import read_table
from epicrisis_training.coder.notes import spell

_ALIASES = {
    **dict.fromkeys(["id", "codigo", "código"], "code"),
    **dict.fromkeys(["name", "description", "descriptor completo"], "title"),
}


@dataclass(frozen=True)
class CodeTable:
    titles: dict[str, str] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path, keep_case: bool = False) -> Self:
        """Of several rows for one code, the first counts."""
        table = cls()
        rows = read_table(path, ["code", "title"], ["parent"], aliases=_ALIASES, may_be_empty=["title"])
        for line, (code, title, parent) in rows:
            code, parent = spell(code, keep_case), spell(parent, keep_case)
            if title:
                table.titles.setdefault(code, title)
            if parent and code not in table.parents:
                if code in table.lineage(parent):
                    raise fault(path, line, "the code would be its own ancestor")
                table.parents[code] = parent
        return table

    def lineage(self, code: str) -> list[str]:
        """From the code's root down to itself."""
        lineage = [code]
        while parent := self.parents.get(lineage[-1]):
            lineage.append(parent)
        return lineage[::-1]

    def around(self, codes: Iterable[str]) -> Self:
        """Only these codes and their ancestors."""
        kept = {each for code in codes for each in self.lineage(code)}
        return type(self)(
            {code: title for code, title in self.titles.items() if code in kept},
            {code: parent for code, parent in self.parents.items() if code in kept},
        )
