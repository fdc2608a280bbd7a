"""Every occurrence of an abbreviation in a note, with what it means there."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from epicrisis_shared.notes.abbreviations.definitions import LONGEST_LONG_FORM, Definition, find_definitions
from epicrisis_shared.notes.abbreviations.forms import candidates, lengths_by_first_word, singular
from epicrisis_shared.notes.abbreviations.glossary import Glossary, glossary

_START = attrgetter("start")
_STEM = 5
_REUSE = 1000


class Abbreviation(NamedTuple):
    start: int
    end: int
    expansion: str
    """In the note's language. Empty where the form alone names no concept, or its sense cannot be told."""
    definition: tuple[int, int] | None = None
    """Where the long form stands, if the note defines it."""


def find_abbreviations(text: str, language: str) -> list[Abbreviation]:
    """Sorted and disjoint. `text` is normalised. Languages without a list get only what the note defines."""
    listed = glossary(language)
    defined: dict[str, list[Definition]] = {}
    for definition in find_definitions(text):
        if _is_credible(definition, text, listed):
            defined.setdefault(definition.short_form, []).append(definition)
    found = list(_occurrences(text, defined, listed))
    long_forms: dict[tuple[int, int], str] = {}
    for span in sorted({item.definition for item in found if item.definition}):
        long_forms[span] = _spell_out(text, span, found, long_forms)
    return [
        item._replace(expansion=long_forms[item.definition]) if item.definition else item for item in found
    ]


def _is_credible(definition: Definition, text: str, listed: Glossary) -> bool:
    """Letters inside words can fit by chance, as in "seen by cardiology (CAD)".

    Such a fit overrules the list only if the note goes on to use the short form.
    """
    form, start, end, by_initials = definition
    listing = listed.get(form)
    if by_initials or not listing:
        return True
    long_form = text[start:end].lower()
    if any(word[:_STEM] in long_form for sense in listing.senses for word in sense.means.lower().split()):
        return True
    return text[end : end + 3].lstrip().startswith(("(", "[")) and f" {form}" in text[end + 3 : end + _REUSE]


def _occurrences(text: str, defined: dict[str, list[Definition]], listed: Glossary) -> Iterator[Abbreviation]:
    lowered = text.lower().replace("'s ", " ")
    spelt_out = cache(lambda name: name.lower() in lowered)
    lengths = listed.lengths | {
        word: own | listed.lengths.get(word, set()) for word, own in lengths_by_first_word(defined).items()
    }
    taken = 0
    for start, end in candidates(text, lengths):
        if start < taken:
            continue
        form = text[start:end]
        if definitions := defined.get(singular(form)):
            latest = definitions[max(bisect_right(definitions, end + 2, key=_START) - 1, 0)]
            yield Abbreviation(start, end, "", (latest.start, latest.end))
        elif listing := listed.get(form):
            expansion = listed.expand(listing, text, start, end, spelt_out)
            # Most lone letters are part of a name, as in L-dopa.
            if not expansion and len(form) == 1:
                continue
            yield Abbreviation(start, end, expansion)
        else:
            continue
        taken = end


def _spell_out(
    text: str, span: tuple[int, int], found: list[Abbreviation], earlier: dict[tuple[int, int], str]
) -> str:
    """A long form, with the abbreviations inside it expanded."""
    position, end = span
    parts = []
    for inner in found[bisect_left(found, position, key=_START) : bisect_left(found, end, key=_START)]:
        expansion = earlier.get(inner.definition) if inner.definition else inner.expansion
        if expansion and inner.end <= end:
            parts += [text[position : inner.start], expansion]
            position = inner.end
    whole = "".join(parts) + text[position:end]
    # Definitions that build on each other could double in length at each step.
    return " ".join((whole if len(whole) <= LONGEST_LONG_FORM else text[span[0] : end]).split())
