"""A SNOMED CT release in RF2, of which only the snapshot is read."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from sys import intern

from epicrisis_concepts.sources.discovery import find_files
from epicrisis_concepts.sources.filters import Filters, iso_language, language_ranks, require_present
from epicrisis_shared.files import fault, stream_lines
from epicrisis_shared.terms.building import distinct, keep_known_parents
from epicrisis_shared.terms.entries import Entry, Source

_IS_A = "116680003"
_FULLY_SPECIFIED_NAME = "900000000000003001"
_PREFERRED = "900000000000548007"
_US_ENGLISH = "900000000000509007"
# Its concepts, such as "Is a" and "Module", describe the release itself.
_MODEL_MODULE = "900000000000012004"
_TAGGED = re.compile(r"(.+) \(([^()]+)\)")
_DATE = re.compile(r"\d{8}")

_Row = tuple[str, ...]


def read(folder: Path, filters: Filters) -> Source:
    if not folder.is_dir():
        raise fault(folder, None, "give the release's folder, not one of its files")
    concept_files = _snapshots(folder, "sct2_Concept_", required=True)
    concepts = active_rows(concept_files, ["id", "moduleId"], lambda row: row[1] != _MODEL_MODULE)
    entries = {id: Entry(id, []) for id, _ in concepts}
    languages = _add_names(folder, entries, filters)
    links = _snapshots(folder, "sct2_Relationship_")
    for id, parent, _ in active_rows(links, ["sourceId", "destinationId", "typeId"], lambda r: r[2] == _IS_A):
        if id in entries:
            entries[id].parents.append(parent)
    named = {id: entry for id, entry in entries.items() if entry.names}
    dates = [date for file in concept_files for date in _DATE.findall(file.name.rpartition("_")[2])]
    return Source(keep_known_parents(named), languages, max(dates, default=None))


def active_rows(files: Sequence[Path], columns: Sequence[str], keep: Callable[[_Row], bool]) -> list[_Row]:
    """An extension can change or retire a row of the release under it, so the latest version counts."""
    latest: dict[str, tuple[str, _Row | None]] = {}
    for file in files:
        for id, date, active, *cells in _rows(file, columns):
            if id not in latest or date >= latest[id][0]:
                row = tuple(cells)
                if active == "1" and keep(row):
                    latest[id] = intern(date), tuple(map(intern, row))
                elif len(files) > 1 or id in latest:
                    latest[id] = intern(date), None
    return [row for _, row in latest.values() if row]


def _rows(path: Path, columns: Sequence[str]) -> Iterator[list[str]]:
    """RF2 has no quoting: a term may open with a double quote."""
    lines = (line.rstrip("\n").split("\t") for line in stream_lines(path))
    header, wanted = next(lines, []), ["id", "effectiveTime", "active", *columns]
    if missing := [column for column in wanted if column not in header]:
        raise fault(path, 1, f"the header has no column `{missing[0]}`")
    places = [header.index(column) for column in wanted]
    for number, cells in enumerate(lines, 2):
        if len(cells) == len(header) and cells[places[2]] in ("0", "1"):
            yield [cells[place] for place in places]
        elif "".join(cells).strip():
            raise fault(path, number, f"expected {len(header)} cells parted by tabs, with 0 or 1 as `active`")


def _snapshots(folder: Path, start: str, required: bool = False) -> list[Path]:
    files = find_files(folder, rf"x?{start}[^_]*Snapshot.*\.txt")
    if required and not files:
        raise fault(folder, None, f"there is no {start}Snapshot file; Full and Delta files are not read")
    return files


def _add_names(folder: Path, entries: dict[str, Entry], filters: Filters) -> list[str]:
    """Returns their languages."""
    files = _snapshots(folder, "sct2_Description_", required=True)
    rows = active_rows(
        files, ["id", "conceptId", "languageCode", "typeId", "term"], lambda r: r[1] in entries
    )
    preferred, ranks = _preferred(folder), language_ranks(filters)

    def order(row: _Row) -> tuple[int, int]:
        id, _, language, kind, _ = row
        # Preferred synonyms, the fully specified name, other synonyms.
        return ranks.get(iso_language(language), 0), 2 if kind == _FULLY_SPECIFIED_NAME else preferred.get(
            id, 3
        )

    present = {iso_language(row[2]) for row in rows}
    require_present(folder, "language", ranks if filters.languages else (), present)
    languages = set(ranks) if filters.languages else present
    for _, concept, language, kind, term in sorted(rows, key=order):
        entry = entries[concept]
        if kind == _FULLY_SPECIFIED_NAME and (tagged := _TAGGED.fullmatch(term.strip())):
            term, entry.type = tagged[1], entry.type or intern(tagged[2])
        if iso_language(language) in languages:
            entry.names.append(term)
    for entry in entries.values():
        entry.names = distinct(entry.names)
    return sorted(languages)


def _preferred(folder: Path) -> dict[str, int]:
    """By description: 0 if US English prefers it, 1 if another dialect or language does."""
    files = _snapshots(folder, "der2_cRefset_Language")
    columns = ["referencedComponentId", "refsetId", "acceptabilityId"]
    ranks: dict[str, int] = {}
    for id, refset, _ in active_rows(files, columns, lambda row: row[2] == _PREFERRED):
        ranks[id] = 0 if refset == _US_ENGLISH else ranks.get(id, 1)
    return ranks
