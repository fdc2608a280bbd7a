"""CSV and TSV files as people save them. Every cell stays text, so ids such as `NA` and `007` survive."""

import csv
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from epicrisis_shared.errors import DataError
from epicrisis_shared.files import fault, stream_lines

_SEPARATORS = "\t,;|"
_LINES_SEARCHED = 100


class _Header(NamedTuple):
    line: int
    separator: str
    titles: list[str]
    is_implied: bool = False


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Mapping[str, str] | None = None,
    needs_header: bool = True,
    may_be_empty: Collection[str] = (),
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its trimmed cells in the order of `required` and then `optional`.

    Give the titles in lower case. A missing optional cell is empty; a required one only if it `may_be_empty`.
    The header is the first line with all the required titles, and it settles the separator. `aliases` gives
    other titles for a column. Without a header, where that is allowed, the columns stand in the order given.
    """
    lines = _lines(path)
    top = list(islice(lines, _LINES_SEARCHED))
    wanted, aliases = [*required, *optional], aliases or {}
    header = _find_header(top, required, aliases)
    if header is None and not needs_header:
        header = _imply_header(top, required, wanted)
    if header is None:
        raise _no_header(path, top, required, needs_header)
    width = len(header.titles)
    for title in wanted:
        if header.titles.count(title) > 1:
            raise fault(path, header.line, f"there are two columns named `{title}`")
    places = [header.titles.index(title) if title in header.titles else width for title in wanted]
    filled = [n for n, title in enumerate(required) if title not in may_be_empty]
    for line, cells in _rows(path, chain(top[header.line :], lines), header):
        if len(cells) > width and "".join(cells[width:]).strip():
            limit = "a file without a header may have" if header.is_implied else "the header has"
            cause = f"there are {len(cells)} cells, but {limit} {width}"
            raise fault(path, line, f"{cause}; put a cell that holds {header.separator!r} in double quotes")
        cells += [""] * (width + 1 - len(cells))
        row = [cells[place].strip() for place in places]
        if not all(map(row.__getitem__, filled)):
            if "".join(cells).strip():
                raise fault(path, line, f"the `{next(wanted[n] for n in filled if not row[n])}` is empty")
        # Files that were joined end to end repeat their header.
        elif aliases.get(first := row[0].lower(), first) != wanted[0] or (
            _titles(cells[:width], aliases) != header.titles
        ):
            yield line, row


def read_titles(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    """Those of the header that `read_table` finds. Without one, none."""
    header = _find_header(list(islice(_lines(path), _LINES_SEARCHED)), required, aliases)
    return list(filter(None, header.titles)) if header else []


def _lines(path: Path) -> Iterator[str]:
    """Files that were joined end to end each bring their byte order mark."""
    return (line.removeprefix("\ufeff") for line in stream_lines(path))


def _cells(line: str, separator: str) -> list[str]:
    fits = len(line) < csv.field_size_limit()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if fits else []


def _titles(cells: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    """An alias counts only where no column has the title itself."""
    titles = [cell.strip().lstrip("#").strip().lower() for cell in cells]
    for alias, title in aliases.items():
        if alias in titles and title not in titles:
            titles[titles.index(alias)] = title
    return titles


def _find_header(lines: Sequence[str], required: Sequence[str], aliases: Mapping[str, str]) -> _Header | None:
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            titles = _titles(_cells(line, separator), aliases)
            if set(required) <= set(titles):
                return _Header(number, separator, titles)
    return None


def _imply_header(lines: Sequence[str], required: Sequence[str], titles: list[str]) -> _Header | None:
    """With the separator that gives the most lines enough cells. It stands after any remarks at the top."""
    full = {each: sum(len(_cells(line, each)) >= len(required) for line in lines) for each in _SEPARATORS}
    separator = max(full, key=full.__getitem__)
    remarks = takewhile(lambda line: line[0] == "#" and len(_cells(line, separator)) < len(required), lines)
    return _Header(len(list(remarks)), separator, titles, is_implied=True) if full[separator] else None


def _no_header(path: Path, lines: Sequence[str], required: Sequence[str], needs_header: bool) -> DataError:
    if not "".join(lines).strip():
        return fault(path, None, "the file is empty")
    columns = ", ".join(f"`{title}`" for title in required)
    cause = f"no {'header' if needs_header else 'row'} with the columns {columns}"
    return fault(
        path, 1, f"{cause}, parted by commas, semicolons, tabs or bars, in the first {_LINES_SEARCHED} lines"
    )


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
