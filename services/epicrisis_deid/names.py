"""Finds what is already known to identify: the caller's terms, and repeats of what the note revealed."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from epicrisis_deid import vocabulary
from epicrisis_deid.terms import SearchableText, fold, key_of, words_of
from epicrisis_shared.spans import Span

_REACH = 32
_WORD_BEFORE = re.compile(r"(?<![^\W\d_])([^\W\d_]++)(?:\.?\s{0,2})\Z")
_LEAD_BEFORE = re.compile(r"(?<![^\W\d_])([^\W\d_]++)\s(?:de\s|d')?\Z", re.IGNORECASE)
_WORD_AFTER = re.compile(r"('s?)?[ -]([^\W\d_]+)|'(s)", re.IGNORECASE)
_INSIDE_SENTENCE = re.compile(r"(?:[^\W\d_]|,) \Z")
_TITLED = re.compile(
    r"\b(?:(?:Mrs?|Ms|Mx|Dra?|Prof|Sra?)\.?|Miss|Herrn?|Frau) (?=([^\W\d_]{2,}))"
    r"|\bDre?s\.? (?=([^\W\d_]{2,})(?:(?:,| and| und| y| i| &) ([^\W\d_]{2,}))?)"
)
_SHORTEST_REPEATED_ID = 5
_LONGEST_REPEAT = 64
_REPEAT_SCORE = 0.5
_SHORTEST_IN_ANY_CASE = 4


def find_known(note: SearchableText, identifiers: Sequence[str]) -> list[Span]:
    """Each identifier wherever it stands, and each part of those that are names."""
    text = note.text
    whole = note.find((term, _type_of(term)) for term in identifiers)
    parts = note.find(part for term in identifiers for part in _known_parts(term))
    cased = not text.islower()
    single = {key_of(term) for term in identifiers if term.isalpha()}
    return [
        *(span for span in whole if not (_is_phrase(text, span) and key_of(_of(text, span)) in single)),
        *(
            span
            for span in parts
            if not _is_phrase(text, span) and not (cased and _of(text, span) in vocabulary.ORDINARY)
        ),
    ]


def find_repeats(note: SearchableText, found: Sequence[Span]) -> list[Span]:
    """Other mentions of the names and numbers in `found`."""
    text = note.text
    names = {part for span in found if span.type == "NAME" for part in _parts(_of(text, span))}
    numbers = {_of(text, span) for span in found if span.type == "ID"}
    terms = [(name, "NAME") for name in names]
    terms += [(number, "ID") for number in numbers if sum(map(str.isdigit, number)) >= _SHORTEST_REPEATED_ID]
    return [
        span._replace(score=_REPEAT_SCORE)
        for span in note.find(term for term in terms if len(term[0]) <= _LONGEST_REPEAT)
        if span.type == "ID" or _reads_as_name(text, span, names)
    ]


def find_titled(text: str) -> list[Span]:
    """A capitalised word after a title is a name, whatever the model makes of it."""
    return [
        Span(*match.span(group), "NAME")
        for match in _TITLED.finditer(text)
        for group, word in enumerate(match.groups(""), 1)
        if word.istitle() and fold(word) not in vocabulary.NOT_NAMES
    ]


def follows_title(text: str, span: Span) -> bool:
    return _before(_WORD_BEFORE, text, span) in vocabulary.TITLES


def is_eponym(text: str, span: Span) -> bool:
    if follows_title(text, span):
        return False
    after = _WORD_AFTER.match(text, span.end, span.end + _REACH)
    if after and fold(after[2] or "") in (vocabulary.DISORDERS if after[1] else vocabulary.EPONYM_HEADS):
        return True
    if after and not after[1] and fold(after[2] or "") in vocabulary.EVERYDAY_HEADS:
        return _before(_WORD_BEFORE, text, span) in vocabulary.DETERMINERS
    return _before(_LEAD_BEFORE, text, span) in vocabulary.EPONYM_LEADS


def _reads_as_name(text: str, span: Span, names: set[str]) -> bool:
    word = _of(text, span)
    if not word.isalpha() or is_eponym(text, span):
        return False
    if follows_title(text, span):
        return True
    if fold(word) in vocabulary.ORDINARY:
        return word.istitle() and _is_capital_telling(text, span)
    # In another case, a short name is an abbreviation: Ng and ng/mL, Ali and ALI.
    return word in names or word.istitle() or len(word) >= _SHORTEST_IN_ANY_CASE


def _is_capital_telling(text: str, span: Span) -> bool:
    if _INSIDE_SENTENCE.search(text, max(span.start - 2, 0), span.start):
        return True
    after = _WORD_AFTER.match(text, span.end, span.end + _REACH)
    return after is not None and (bool(after[1] or after[3]) or fold(after[2]) in vocabulary.VERBS)


def _is_phrase(text: str, span: Span) -> bool:
    """Ignoring separators must not find Asa in "as a"."""
    first, space, rest = _of(text, span).partition(" ")
    return bool(space) and rest.islower() and len(first + rest) <= _SHORTEST_IN_ANY_CASE + 1


def _parts(name: str) -> Iterator[str]:
    words = [word for word in words_of(name) if word.isalpha() and fold(word) not in vocabulary.NOT_NAMES]
    for place, word in enumerate(words):
        if len(word) > 1 and (place in (0, len(words) - 1) or fold(word) not in vocabulary.PARTICLES):
            yield word


def _known_parts(term: str) -> Iterator[tuple[str, str]]:
    """A pasted banner, such as "Tom Lee (MRN 4471902)", holds a name and numbers."""
    if _type_of(term) == "CONTACT":
        return
    words = words_of(term)
    name = list(takewhile(str.isalpha, words))
    if len(name) > 1 or name == words:
        yield from ((part, "NAME") for part in _parts(" ".join(name)))
        yield from ((word, "ID") for word in words if word.isdigit() and len(word) >= _SHORTEST_REPEATED_ID)


def _type_of(identifier: str) -> str:
    if "@" in identifier:
        return "CONTACT"
    return "ID" if any(map(str.isdigit, identifier)) else "NAME"


def _before(pattern: re.Pattern[str], text: str, span: Span) -> str:
    match = pattern.search(text, max(span.start - _REACH, 0), span.start)
    return fold(match[1]) if match else ""


def _of(text: str, span: Span) -> str:
    return text[span.start : span.end]
