"""The mentions of a labelled corpus as further names of a terminology's concepts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from epicrisis_shared.files import fault
from epicrisis_shared.terms.entries import Entry, Source
from epicrisis_training.corpora import read_corpus

_SAME_PREFIX = {"MSH": "MESH", "MIM": "OMIM"}
_ANY_PREFIX = "*"


@dataclass
class MentionCounts:
    added: int = 0
    composite: int = 0
    """Skipped because they name several concepts."""
    unmatched: int = 0
    """Skipped because their id fits no entry, or more than one."""


class EntryFinder:
    """Finds the entry that a corpus means by an id."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._exact = {entry.id: entry for entry in entries}
        self._by_id = _by_parts((entry.id, entry) for entry in entries)
        self._by_code = _by_parts((code, entry) for entry in entries for code in entry.codes)

    def find(self, id: str) -> Entry | None:
        if id in self._exact:
            return self._exact[id]
        prefix, local = _parts(id)
        # Only one side may lack the prefix: OMIM:1234 is not ORPHA:1234.
        for key in ((prefix, local), ("" if prefix else _ANY_PREFIX, local)):
            if found := self._by_id.get(key) or self._by_code.get(key):
                return found[0] if all(entry is found[0] for entry in found) else None
        return None


def linked_mentions(path: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each occurrence's text and concept ids."""
    return ((link.text, link.ids) for document in read_corpus(path) for link in document.links)


def add_mentions(source: Source, paths: Iterable[Path]) -> MentionCounts:
    """Leaves the source as it was if any corpus is refused."""
    finder, counts = EntryFinder(source.entries), MentionCounts()
    matched: list[tuple[Entry, str]] = []
    for path in paths:
        if not (mentions := list(linked_mentions(path))):
            raise fault(path, None, "no mention has a concept id")
        before = len(matched)
        for text, ids in mentions:
            if len(ids) > 1:
                counts.composite += 1
            elif entry := finder.find(ids[0]):
                matched.append((entry, text))
            else:
                counts.unmatched += 1
        if len(matched) == before:
            raise fault(path, None, "no mention of a single concept has an id or a code of the terminology")
    for entry, text in matched:
        entry.mentions.append(text)
    counts.added = len(matched)
    return counts


def _parts(id: str) -> tuple[str, str]:
    prefix, _, local = id.rpartition(":")
    return _SAME_PREFIX.get(prefix.upper(), prefix.upper()), local


def _by_parts(pairs: Iterable[tuple[str, Entry]]) -> dict[tuple[str, str], list[Entry]]:
    entries = defaultdict(list)
    for id, entry in pairs:
        prefix, local = _parts(id)
        entries[prefix, local].append(entry)
        if prefix:
            entries[_ANY_PREFIX, local].append(entry)
    return entries
