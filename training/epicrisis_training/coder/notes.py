"""Coded notes, from JSONL, a table of texts and codes, or text files with a table of their codes."""

import csv
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import AliasChoices, BaseModel, Field, StrictInt, ValidationError

from epicrisis_shared.files import fault
from epicrisis_shared.language import primary_code
from epicrisis_shared.tables import read_table, read_titles
from epicrisis_training.corpora.files import BOM, read_lines, read_text

_JSONL, _TABLES = {".jsonl", ".ndjson", ".json"}, {".tsv", ".csv"}
_ALIASES = {
    **dict.fromkeys(["code", "labels", "label"], "codes"),
    **dict.fromkeys(["file", "filename", "note_id", "articleid"], "id"),
    "note": "text",
}
# Brackets and quotes are those of a list as pandas saves it.
_CODE = re.compile(r"""[^\s,;|\[\]'"]+""")
_LONGEST_CELL = 2**26


class CodedNote(NamedTuple):
    text: str
    codes: Sequence[str]
    id: str | None = None
    """A note and its translation share theirs."""
    language: str | None = None


class _Line(BaseModel):
    text: str
    # No default: under a misspelt key, every note would be learned as having no code.
    codes: list[str | StrictInt] | str = Field(validation_alias=AliasChoices("codes", "labels"))
    id: str | StrictInt | None = None
    language: str | None = None


def read_notes(path: Path, keep_case: bool = False) -> list[CodedNote]:
    """Texts are as written. Codes are sorted, and in upper case unless their case is kept."""
    # An export may give each of a note's codes a row of its own.
    merged: dict[CodedNote, set[str]] = defaultdict(set)
    for text, codes, id, language in _read(path):
        note = CodedNote(text, (), id or None, primary_code(language or "") or None)
        merged[note] |= {spell(code, keep_case) for code in codes} - {""}
    if not any(merged.values()):
        raise fault(path, None, "there are no notes with codes")
    return [note._replace(codes=tuple(sorted(codes))) for note, codes in merged.items()]


def read_all(paths: Iterable[Path], keep_case: bool = False) -> list[CodedNote]:
    return [note for path in paths for note in read_notes(path, keep_case)]


def spell(code: str, keep_case: bool) -> str:
    return code.strip() if keep_case else code.strip().upper()


def _read(path: Path) -> Iterable[CodedNote]:
    if path.is_dir():
        return _read_beside(_find_table(path), _texts(path))
    if _suffix(path) in _JSONL:
        return _read_jsonl(path)
    if read_titles(path, ["text"], _ALIASES):
        return _read_inline(path)
    return _read_beside(path, _texts(path.parent))


def _read_jsonl(path: Path) -> Iterator[CodedNote]:
    for number, line in read_lines(path):
        if line := line.removeprefix(BOM).strip():
            note = _parse(path, number, line)
            if not note.text.strip():
                raise fault(path, number, "the `text` is empty")
            codes = _CODE.findall(note.codes) if isinstance(note.codes, str) else list(map(str, note.codes))
            yield CodedNote(note.text, codes, None if note.id is None else str(note.id), note.language)


def _parse(path: Path, number: int, line: str) -> _Line:
    try:
        return _Line.model_validate_json(line)
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), None)
    wanted = "a list of strings" if field in ("codes", "labels") else "a string"
    cause = f"`{field}` must be {wanted}" if field else "each line must be one whole JSON object"
    raise fault(path, number, cause)


def _read_inline(path: Path) -> list[CodedNote]:
    with _long_cells():
        rows = read_table(
            path, ["text", "codes"], ["id", "language"], aliases=_ALIASES, may_be_empty=["codes"]
        )
        return [CodedNote(text, _CODE.findall(codes), *rest) for _, (text, codes, *rest) in rows]


def _read_beside(table: Path, texts: dict[str, list[Path]]) -> Iterator[CodedNote]:
    """Files of one name in several folders are a note and its translations."""
    codes: dict[str, list[str]] = defaultdict(list)
    rows = read_table(table, ["id", "codes"], aliases=_ALIASES, needs_header=False, may_be_empty=["codes"])
    for line, (id, cell) in rows:
        if (id := id.removesuffix(".txt")) not in texts:
            # The id is not quoted: in a table whose columns have other titles, it may be a note.
            cause = (
                "no .txt file has this row's id as its name. A table has the columns `text` and `codes`, "
                "or has `id` and `codes` and lies beside the notes"
            )
            raise fault(table, line, cause)
        codes[id] += _CODE.findall(cell)
    if unlisted := len(texts.keys() - codes.keys()):
        print(f"{table}: {unlisted:,} text files have no row, and are left out.", file=sys.stderr)
    for id, own in codes.items():
        yield from (CodedNote(read_text(file).removeprefix(BOM), own, id) for file in texts[id])


def _texts(folder: Path) -> dict[str, list[Path]]:
    texts = defaultdict(list)
    for pattern in ("[!.]*.txt", "[!.]*/[!.]*.txt"):
        for file in sorted(folder.glob(pattern, case_sensitive=False)):
            texts[file.stem].append(file)
    return texts


def _find_table(folder: Path) -> Path:
    """In the folder or the one above it, or else where CANTEMIST keeps it."""
    above = folder.resolve().parent
    for place in (folder, above, above / "cantemist-coding"):
        tables = [file for file in sorted(place.glob("[!.]*")) if _suffix(file) in _TABLES]
        # CodiEsp has a table each for diagnoses, procedures and evidence.
        if [table.stem[-1] for table in tables] == ["D", "P", "X"] or len(tables) == 1:
            return tables[0]
        if tables:
            names = ", ".join(table.name for table in tables)
            raise fault(place, None, f"there are several tables ({names}); name the one with the codes")
    raise fault(folder, None, "there is no .tsv or .csv table of codes in it or beside it")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def _long_cells() -> Iterator[None]:
    before = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(before)
