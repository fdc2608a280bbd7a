"""The UMLS Metathesaurus in Rich Release Format, read a row at a time."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from sys import intern

from epicrisis_concepts.sources.discovery import find_files
from epicrisis_concepts.sources.filters import Filters, iso_language, language_ranks, require_present
from epicrisis_concepts.sources.semantic_groups import SEMANTIC_GROUPS
from epicrisis_shared.files import fault, stream_lines
from epicrisis_shared.terms.building import distinct, keep_known_parents
from epicrisis_shared.terms.entries import Entry, Source

_COLUMNS = {
    "MRCONSO": "CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF",
    "MRSTY": "CUI TUI STN STY ATUI CVF",
    "MRREL": "CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF",
}
_SUPPRESSED = frozenset("OEY")
_NO_CODE = ("", "NOCODE")


def read(path: Path, filters: Filters) -> Source:
    """`path` is a release's folder, or its MRCONSO file with the others beside it."""
    names = _table(path, "MRCONSO") if path.is_dir() else path
    if names is None:
        raise fault(path, None, "the folder holds no MRCONSO.RRF")
    types_file, links_file = (_table(names.parent, table, nested=False) for table in ("MRSTY", "MRREL"))
    if filters.semantic_groups and not types_file:
        raise fault(path, None, "a filter by semantic group needs MRSTY.RRF beside MRCONSO.RRF")
    types = _types(types_file, filters) if types_file else {}
    sources = {source.upper() for source in filters.sources}
    entries, languages = _entries(names, types, sources, filters)
    if links_file:
        for _, (first, relation, second, source) in rows(links_file, "MRREL", "CUI1", "REL", "CUI2", "SAB"):
            if relation in ("PAR", "CHD") and (not sources or source.upper() in sources):
                # The relation says what the second concept is to the first.
                child, parent = (first, second) if relation == "PAR" else (second, first)
                if child in entries and parent in entries:
                    entries[child].parents.append(entries[parent].id)
    return Source(keep_known_parents(entries), languages)


def rows(path: Path, table: str, *columns: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The line and two or more columns of each row that is not suppressed."""
    layout = _COLUMNS[table].split()
    pick = itemgetter(*map(layout.index, columns))
    suppress = layout.index("SUPPRESS") if "SUPPRESS" in layout else None
    for number, line in enumerate(stream_lines(path), 1):
        *cells, rest = line.split("|")
        if len(cells) == len(layout) and cells[0] and not rest.strip():
            if suppress is None or cells[suppress] not in _SUPPRESSED:
                yield number, pick(cells)
        elif line.strip():
            raise fault(
                path,
                number,
                f"a row of {table} is a CUI and {len(layout) - 1} more fields, each ending in `|`",
            )


def _table(folder: Path, table: str, nested: bool = True) -> Path | None:
    files = find_files(folder, rf"{table}\.RRF", nested)
    if len(files) > 1:
        raise fault(folder, None, f"there is more than one {table} file: {files[0]} and {files[1]}")
    return files[0] if files else None


def _types(path: Path, filters: Filters) -> dict[str, str]:
    """Each concept's first semantic type within the wanted groups."""
    groups = [group.upper() for group in filters.semantic_groups]
    require_present(path, "semantic group", groups, SEMANTIC_GROUPS)
    wanted = {type_id for group in groups for type_id in SEMANTIC_GROUPS[group]}
    types: dict[str, str] = {}
    for _, (id, type_id, name) in rows(path, "MRSTY", "CUI", "TUI", "STY"):
        if not wanted or type_id in wanted:
            types.setdefault(id, intern(name))
    return types


def _entries(
    path: Path, types: dict[str, str], sources: set[str], filters: Filters
) -> tuple[dict[str, Entry], list[str]]:
    """And the languages of their names."""
    ranks = language_ranks(filters)
    entries: dict[str, Entry] = {}
    best: dict[str, int] = {}
    all_languages, all_sources, languages = set(), set(), set()
    columns = ("CUI", "LAT", "SAB", "CODE", "STR", "TS", "STT", "ISPREF")
    for line, (id, written_language, source, code, name, term, form, atom) in rows(path, "MRCONSO", *columns):
        if not name.strip():
            raise fault(path, line, "the name, STR, is empty")
        all_languages.add(language := iso_language(written_language))
        all_sources.add(source.upper())
        if (
            (filters.languages and language not in ranks)
            or (sources and source.upper() not in sources)
            or (filters.semantic_groups and id not in types)
        ):
            continue
        languages.add(language)
        if (entry := entries.get(id)) is None:
            entry = entries[id] = Entry(id, [], types.get(id, ""))
        # By language, then the preferred term, its preferred form, and that form's preferred atom.
        rank = 8 * ranks.get(language, 0) + 4 * (term != "P") + 2 * (form != "PF") + (atom != "Y")
        if id not in best or rank < best[id]:
            best[entry.id] = rank
            entry.names.insert(0, name)
        else:
            entry.names.append(name)
        if code not in _NO_CODE and entry.codes[-1:] != [f"{source}:{code}"]:
            entry.codes.append(f"{source}:{code}")
    require_present(path, "language", ranks if filters.languages else (), all_languages)
    require_present(path, "source", sorted(sources), all_sources)
    for entry in entries.values():
        entry.names, entry.codes = distinct(entry.names), distinct(entry.codes)
    return entries, sorted(languages)
