"""Which words before a place spell out a short form, after Schwartz and Hearst (2003).

Their algorithm takes the shortest phrase that holds the letters in order. This one also takes in words whose
initials are still missing, and accepts initials in another order, as in "myotonic dystrophy (DM)".
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from epicrisis_shared.notes.abbreviations.lists import read_list

_PIECE = re.compile(r"\d+|[^\W\d_]+")
_MOST_IDLE_WORDS = 2

FUNCTION_WORDS = frozenset(read_list("definitions")["function_words"].split())
_NUMERALS: dict[str, str] = read_list("definitions")["numerals"]


class Fit(NamedTuple):
    start: int
    in_order: bool
    """The phrase begins with the first letter and holds the others in order."""
    missing: int
    """Letters that are no word's initial."""
    idle: int
    """Words whose initial is no letter."""

    @property
    def by_initials(self) -> bool:
        return not self.missing and not self.idle


def best_fit(short_form: str, text: str, start: int, end: int) -> Fit | None:
    """Among the phrases that end at `end`."""
    letters = [character for character in _fold(short_form) if character.isalnum()]
    best = None
    for fit in _fits(letters, text, start, end):
        if best:
            if not _is_one_term(text[fit.start : best.start]):
                break
            if fit.in_order and fit.missing < best.missing and fit.idle == best.idle:
                best = fit
        elif fit.in_order or fit.by_initials:
            best = fit
        if best and (not best.missing or fit.idle > best.idle):
            break
    return best


def _is_one_term(words: str) -> bool:
    return ", " not in words and FUNCTION_WORDS.isdisjoint(words.split())


def _fits(letters: list[str], text: str, start: int, end: int) -> Iterator[Fit]:
    """Ever longer phrases, each beginning with one of the letters."""
    missing, idle = letters.copy(), 0
    # Function words may give a letter, as in SOB, but need not.
    spare: set[str] = set()
    for piece in reversed(list(_PIECE.finditer(text, start, end))[-2 * len(letters) - 4 :]):
        word = piece[0].lower()
        initial = _NUMERALS[word] if _NUMERALS.get(word) in missing else _fold(word)[0]
        if word in FUNCTION_WORDS and not (piece[0].isupper() and initial in missing):
            spare.add(initial)
            continue
        if initial in missing:
            missing.remove(initial)
        elif initial != letters[0]:
            idle += len(word) > 2 and text[piece.start() - 1 : piece.start()].isspace()
            if idle > _MOST_IDLE_WORDS:
                return
            continue
        rest = iter(_fold(text[piece.start() : end]))
        in_order = initial == letters[0] and all(letter in rest for letter in letters)
        yield Fit(
            piece.start(), in_order, sum(not in_order or letter not in spare for letter in missing), idle
        )


def _fold(text: str) -> str:
    """Parts accents from their letters, so that the A of AAS is found in "ácido"."""
    return unicodedata.normalize("NFD", text.lower())
