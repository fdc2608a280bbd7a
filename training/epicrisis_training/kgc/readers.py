"""Triples and names from users' files. docs/graph-training.md describes the formats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from epicrisis_concepts.sources import Filters, umls
from epicrisis_concepts.sources.discovery import detect_format, find_files
from epicrisis_shared.files import fault
from epicrisis_shared.tables import read_table, read_titles
from epicrisis_shared.terms import obo
from epicrisis_shared.terms.building import distinct
from epicrisis_shared.terms.entries import Entry

Triples = Iterator[Sequence[str]]

_COLUMNS = ("head", "relation", "tail")
_ALIASES = {
    **dict.fromkeys(["head_id", "subject", "subject_id"], "head"),
    **dict.fromkeys(["predicate", "relationship", "rel", "metaedge"], "relation"),
    **dict.fromkeys(["tail_id", "object", "object_id"], "tail"),
}
# In a wider table these may mean something else, such as where a fact comes from.
_THREE_COLUMN_ALIASES = _ALIASES | {
    **dict.fromkeys(["source", "source_id", "from"], "head"),
    **dict.fromkeys(["edge", "type", "label"], "relation"),
    **dict.fromkeys(["target", "target_id", "to"], "tail"),
}
_NAME_ALIASES = {"label": "name", "kind": "type", "category": "type"}
_LINES_CHECKED, _FEWEST_TO_JUDGE, _LOPSIDED = 2000, 20, 10


@dataclass
class Reading:
    triples: Triples
    entries: dict[str, Entry] = field(default_factory=dict)


def read_triples(path: Path, filters: Filters) -> Reading:
    if path.name.lower().endswith((".rrf", ".rrf.gz")):
        return _read_mrrel(path, filters)
    if any(vars(filters).values()):
        raise fault(path, None, "only UMLS can be filtered by source, semantic group or language")
    if not path.is_file():
        raise fault(path, None, "there is no such file or folder")
    return _read_obo(path) if detect_format(path) == "obo" else Reading(_read_rows(path))


def read_names(path: Path) -> dict[str, Entry]:
    """An id's further rows give its synonyms."""
    entries: dict[str, Entry] = {}
    if {"name", "type"}.isdisjoint(read_titles(path, ["id"], _NAME_ALIASES)):
        raise fault(path, None, "it needs a header with the title `id`, and `name`, `type` or both")
    for line, (id, name, kind) in read_table(path, ["id"], ["name", "type"], aliases=_NAME_ALIASES):
        entry = entries.setdefault(id, Entry(id, []))
        if kind and entry.type not in ("", kind):
            raise fault(path, line, "this id has another type on an earlier line")
        entry.names, entry.type = distinct([*entry.names, name]), entry.type or kind
    return entries


def _read_rows(path: Path) -> Triples:
    titles = read_titles(path, _COLUMNS, _THREE_COLUMN_ALIASES)
    aliases = _ALIASES if len(titles) > len(_COLUMNS) else _THREE_COLUMN_ALIASES
    rows = read_table(path, _COLUMNS, aliases=aliases, needs_header=bool(titles))
    top = list(islice(rows, _LINES_CHECKED))
    if top and not titles:
        _refuse_misreading(path, top[0][0], [row for _, row in top])
    return (row for _, row in chain(top, rows))


def _refuse_misreading(path: Path, first_line: int, rows: Sequence[Sequence[str]]) -> None:
    """An unknown header, or columns in another order, would train without complaint."""
    advice = "start the file with a header that has the titles `head`, `relation` and `tail`"
    heads, relations, tails = (Counter(column) for column in zip(*rows, strict=True))
    can_judge = len(rows) >= _FEWEST_TO_JUDGE
    stands_alone = all(heads[cell] + relations[cell] + tails[cell] == 1 for cell in rows[0])
    has_title = any(_ALIASES.get(cell, cell) == "relation" for cell in map(str.lower, rows[0]))
    if stands_alone and (has_title or (can_judge and 2 * len(relations) < len(rows))):
        raise fault(path, first_line, f"this looks like a header with unknown titles; {advice}")
    if can_judge and _LOPSIDED * min(len(heads), len(tails)) < len(relations):
        raise fault(path, None, f"the second column seems to hold entities, and not relations; {advice}")


def _read_obo(path: Path) -> Reading:
    entries = {entry.id: entry for entry in obo.read(path).entries}

    def triples() -> Triples:
        for term in obo.stanzas(path):
            if term.kind == "Term" and (id := term.ids("id")[0]) in entries:
                stated = [value.split() for value in term.values("relationship")]
                if any(len(words) < 2 for words in stated):
                    raise fault(path, term.line, "a `relationship` needs a relation and an id")
                links = [*(("is_a", parent) for parent in term.ids("is_a")), *stated]
                yield from ((id, relation, other) for relation, other, *_ in links if other not in obsolete)

    obsolete = {term.value("id") for term in obo.stanzas(path) if term.value("is_obsolete").lower() == "true"}
    return Reading(triples(), entries)


def _read_mrrel(path: Path, filters: Filters) -> Reading:
    names = find_files(path.parent, r"MRCONSO\.RRF", nested=False)
    if not names and (filters.languages or filters.semantic_groups):
        raise fault(path, None, "a filter by language or semantic group needs MRCONSO.RRF beside it")
    entries = {entry.id: entry for entry in umls.read(names[0], filters).entries} if names else {}
    sources = {source.upper() for source in filters.sources}

    def triples() -> Triples:
        rows = umls.rows(path, "MRREL", "CUI1", "REL", "CUI2", "RELA", "SAB")
        for _, (first, broad, second, exact, source) in rows:
            # Siblings follow from parents, and a link within a concept joins two of its names.
            if broad == "SIB" or first == second or (sources and source.upper() not in sources):
                continue
            if not names or (first in entries and second in entries):
                yield second, exact or broad, first  # A row says what the second concept is to the first.

    return Reading(triples(), entries)
