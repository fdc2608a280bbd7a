"""OBO flat files, versions 1.2 and 1.4."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from epicrisis_shared.files import fault, stream_lines
from epicrisis_shared.terms.building import distinct, keep_known_parents
from epicrisis_shared.terms.entries import Entry, Source

_HEADING = re.compile(r"\[(\w+)\]\s*(?:!.*)?")
_TAG = re.compile(r"[\w-]+")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"(.*)')
# A value ends at a comment, or at closing qualifiers such as {source="x"}. Chemical names hold braces too.
_VALUE_END = re.compile(r"\s(?:!|\{[\w:.-]++\s*+=)")
_ESCAPE = re.compile(r"\\(.)")
_BLANKS = dict.fromkeys("ntW", " ")
_SCOPES = ("EXACT", "RELATED", "BROAD", "NARROW")
# Version 1.0 put the scope in the tag.
_SYNONYM_TAGS = {"synonym": "RELATED", "exact_synonym": "EXACT", "related_synonym": "RELATED"}


@dataclass(slots=True)
class Stanza:
    kind: str
    """Such as `Term` or `Typedef`, and empty for the file's header."""
    line: int
    tags: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    """The line and the raw value of each use of a tag."""

    def values(self, tag: str) -> list[str]:
        """Unescaped, without comments and qualifiers."""
        return [_unescape(_VALUE_END.split(f" {raw}", maxsplit=1)[0]) for _, raw in self.tags.get(tag, ())]

    def value(self, tag: str) -> str:
        return next(iter(self.values(tag)), "")

    def ids(self, tag: str) -> list[str]:
        return [value.split()[0] for value in self.values(tag) if value]


def stanzas(path: Path) -> Iterator[Stanza]:
    """The header comes first."""
    stanza = Stanza("", 1)
    for number, line in enumerate(map(str.strip, stream_lines(path)), 1):
        tag, colon, raw = line.partition(":")
        if colon and _TAG.fullmatch(tag):
            stanza.tags.setdefault(tag, []).append((number, raw.strip()))
        elif heading := _HEADING.fullmatch(line):
            yield stanza
            stanza = Stanza(heading[1], number)
        elif line and not line.startswith("!"):
            raise fault(path, number, "expected `tag: value`, or a heading such as `[Term]`")
    yield stanza


def read(path: Path) -> Source:
    found = stanzas(path)
    header = next(found)
    entries: dict[str, Entry] = {}
    synonyms: dict[str, dict[str, list[str]]] = {scope: defaultdict(list) for scope in _SCOPES}
    obsolete = set()
    for term in (stanza for stanza in found if stanza.kind == "Term"):
        if len(ids := term.ids("id")) != 1:
            raise fault(path, term.line, "a `[Term]` needs exactly one `id`")
        [id] = ids
        if term.value("is_obsolete").lower() == "true":
            obsolete.add(id)
        # The format lets several stanzas describe one term.
        entry = entries.setdefault(id, Entry(id, []))
        entry.names += term.values("name")
        entry.type = term.value("namespace") or entry.type or header.value("default-namespace")
        entry.parents += term.ids("is_a")
        entry.codes += term.ids("alt_id") + term.ids("xref")
        for scope, synonym in _synonyms(path, term):
            synonyms[scope][id].append(synonym)
    for id, entry in entries.items():
        entry.names, entry.codes = distinct(entry.names + synonyms["EXACT"][id]), distinct(entry.codes)
    # Ontologies declare the terms that they borrow by id alone.
    entries = {id: entry for id, entry in entries.items() if entry.names and id not in obsolete}
    _add_unclaimed(entries, synonyms["RELATED"])
    return Source(keep_known_parents(entries), release=header.value("data-version") or None)


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _BLANKS.get(match[1], match[1]), text).strip()


def _synonyms(path: Path, term: Stanza) -> Iterator[tuple[str, str]]:
    """Each one's scope and text."""
    for tag, default in _SYNONYM_TAGS.items():
        for line, raw in term.tags.get(tag, ()):
            if not (match := _QUOTED.fullmatch(raw)):
                raise fault(path, line, "a synonym's text must stand in double quotes")
            words = match[2].partition("[")[0].split()
            if "obsolete_synonym" not in words:
                scope = words[0] if words and words[0] in _SCOPES else default
                yield scope, _unescape(match[1])


def _add_unclaimed(entries: dict[str, Entry], related: dict[str, list[str]]) -> None:
    """A related synonym is trusted to mean its term only where no other term has that name."""
    claims = Counter(
        name for id, entry in entries.items() for name in {n.lower() for n in entry.names + related[id]}
    )
    for id, entry in entries.items():
        if unclaimed := [name for name in related[id] if claims[name.lower()] == 1]:
            entry.names = distinct(entry.names + unclaimed)
