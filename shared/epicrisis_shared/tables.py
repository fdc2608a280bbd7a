"""CSV and TSV files as people save them. Every cell stays text, so ids such as `NA` and `007` survive."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from epicrisis_shared.files import fault, stream_lines

_SEPARATORS = "\t,;|"
_LINES_SEARCHED = 100


class _Header(NamedTuple):
    line: int
    separator: str
    titles: list[str]


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its trimmed cells in the order of `required` and then `optional`.

    Give the titles in lower case. A required cell is never empty; a missing optional one is.
    The header is the first line with all the required titles, and it settles the separator.
    """
    lines = stream_lines(path)
    top = list(islice(lines, _LINES_SEARCHED))
    header = _find_header(path, top, required)
    wanted, width = [*required, *optional], len(header.titles)
    for title in wanted:
        if header.titles.count(title) > 1:
            raise fault(path, header.line, f"there are two columns named `{title}`")
    places = [header.titles.index(title) if title in header.titles else width for title in wanted]
    for line, cells in _rows(path, chain(top[header.line :], lines), header):
        if len(cells) > width and "".join(cells[width:]).strip():
            cause = f"there are {len(cells)} cells, but the header has {width}"
            raise fault(path, line, f"{cause}; put a cell that holds {header.separator!r} in double quotes")
        cells += [""] * (width + 1 - len(cells))
        row = [cells[place].strip() for place in places]
        if not all(row[: len(required)]):
            if "".join(cells).strip():
                raise fault(path, line, f"the `{wanted[row.index('')]}` is empty")
        # Files that were joined end to end repeat their header.
        elif row[0].lower() != wanted[0] or _titles(cells[:width]) != header.titles:
            yield line, row


def _titles(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lstrip("#\ufeff").strip().lower() for cell in cells]


def _find_header(path: Path, lines: Sequence[str], required: Sequence[str]) -> _Header:
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS if len(line) < csv.field_size_limit() else "":
            titles = _titles(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            if set(required) <= set(titles):
                return _Header(number, separator, titles)
    if not "".join(lines).strip():
        raise fault(path, None, "the file is empty")
    columns = ", ".join(f"`{title}`" for title in required)
    cause = f"no header with the columns {columns}, parted by commas, semicolons, tabs or bars"
    raise fault(path, 1, f"{cause}, in the first {_LINES_SEARCHED} lines")


def _rows(path: Path, lines: Iterator[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    # Without `strict`, a stray quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = "a cell that opens with a double quote must end with one, and double those inside it"
        if "limit" in str(error):
            cause = f"a cell is longer than {csv.field_size_limit()} characters, or its quote is not closed"
        raise fault(path, line, cause) from None
