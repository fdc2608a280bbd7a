"""CSV or TSV, with a row for each name of a concept."""

from pathlib import Path
from sys import intern

from epicrisis_shared.tables import read_table
from epicrisis_shared.terms.building import keep_known_parents
from epicrisis_shared.terms.entries import Entry, Source


def read(path: Path) -> Source:
    entries: dict[str, Entry] = {}
    for _, (id, name, kind, parent) in read_table(path, ["id", "name"], ["type", "parent"]):
        if (entry := entries.get(id)) is None:
            entry = entries[id] = Entry(id, [])
        entry.names.append(" ".join(name.split()))
        entry.type = entry.type or intern(kind)
        if parent:
            entry.parents.append(parent)
    for entry in entries.values():
        if len(entry.names) > 1:
            _move_repeats(entry)
    return Source(keep_known_parents(entries))


def _move_repeats(entry: Entry) -> None:
    names: dict[str, None] = {}
    for name in entry.names:
        if name in names:
            entry.mentions.append(name)
        names[name] = None
    entry.names = list(names)
