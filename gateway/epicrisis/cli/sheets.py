"""Tables for people to open in a spreadsheet, where no cell may turn into a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import xlsxwriter

from epicrisis_shared.errors import ConfigurationError

Row = Sequence[str | float]

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# A spreadsheet that expects another separator starts a cell after it, quotes or no quotes.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@-])')
_WIDEST_COLUMN_PIXELS = 500


def check_sheet(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", *_SEPARATORS):
        raise ConfigurationError("--out must end in .xlsx, .csv or .tsv.")
    if path.exists():
        raise ConfigurationError(
            f"{path} exists, and may hold someone's decisions. Move it, or choose another."
        )
    if not path.parent.is_dir():
        raise ConfigurationError(f"There is no folder {path.parent}.")


def write_sheet(path: Path, rows: Iterable[Row]) -> None:
    """The first row is the header."""
    if separator := _SEPARATORS.get(path.suffix.lower()):
        # Excel takes a file for UTF-8 only by its byte order mark.
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_STRINGS)
            writer.writerows(map(_defused, row) for row in rows)
        return
    with path.open("xb") as target, xlsxwriter.Workbook(target, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                (sheet.write_string if isinstance(cell, str) else sheet.write_number)(number, column, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofit(_WIDEST_COLUMN_PIXELS)


def _defused(cell: str | float) -> str | float:
    return _BEFORE_FORMULA.sub("'", cell) if isinstance(cell, str) else cell
