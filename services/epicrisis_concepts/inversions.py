"""Names written with their detail last, as in problem lists: "diabetes (type 1)", "asthma, allergic"."""

from collections.abc import Iterator

from epicrisis_concepts.note import Note, Phrase
from epicrisis_concepts.vocabulary import ROMAN, SUBTYPES

_LONGEST_DETAIL, _LONGEST_HEAD = 5, 8


def with_subtype(note: Note, words: range) -> Iterator[Phrase]:
    """A phrase with the type or stage that follows it, in either order."""
    at = words.stop + (note.keys[words.stop : words.stop + 1] == ["( "])
    if at + 1 < len(note.keys) and note.keys[at] in SUBTYPES:
        value = note.keys[at + 1].strip()
        if value[0].isdigit() or value in ROMAN:
            own = range(words.start, at + 2)
            yield Phrase((*words, at, at + 1), own)
            yield Phrase((at, at + 1, *words), own)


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
