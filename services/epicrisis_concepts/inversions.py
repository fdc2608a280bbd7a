"""Names written with their detail last: "diabetes (type 1)", "asthma, allergic"."""

from collections.abc import Iterator

from epicrisis_concepts.vocabulary import COPULAS, ROMAN, SUBTYPES
from epicrisis_shared.notes.note import Note, Phrase

_LONGEST_DETAIL, _LONGEST_HEAD, _LONGEST_SUBJECT = 5, 8, 3


def with_subtype(note: Note, words: range) -> Iterator[Phrase]:
    """A phrase with the type or stage that follows it, in either order."""
    at = words.stop + (note.keys[words.stop : words.stop + 1] == ["( "])
    if at + 1 < len(note.keys) and note.keys[at] in SUBTYPES:
        value = note.keys[at + 1].strip()
        if value[0].isdigit() or value in ROMAN:
            own = range(words.start, at + 2)
            yield Phrase((*words, at, at + 1), own)
            yield Phrase((at, at + 1, *words), own)


def predicates(note: Note) -> Iterator[Phrase]:
    """Reads "bone age is slightly advanced" in the order of a name: advanced bone age."""
    for verb in [word for word, key in enumerate(note.keys[:-1]) if key in COPULAS]:
        adjective = verb + 1 + note.keys[verb + 1].endswith("ly ")
        if note.is_word(adjective):
            first = verb
            while verb - first < _LONGEST_SUBJECT and note.is_word(first - 1):
                first -= 1
                yield Phrase((adjective, *range(first, verb)), range(first, adjective + 1))


def across_commas(note: Note) -> Iterator[range]:
    """Phrases with a comma that end a clause. Elsewhere a comma parts the items of a list."""
    marks = [word for word, key in enumerate(note.keys) if not key[0].isalnum()]
    start, comma = 0, None
    for mark in (*marks, len(note.keys)):
        if note.keys[mark : mark + 1] == [", "]:
            comma = mark
            continue
        if comma is not None and 1 < mark - comma <= _LONGEST_DETAIL + 1:
            firsts = range(max(start, comma - _LONGEST_HEAD), comma)
            yield from (range(first, mark) for first in firsts if note.is_word(first))
        start, comma = mark + 1, None
