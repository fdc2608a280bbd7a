"""Abbreviations that a text defines, after Schwartz and Hearst (2003).

Their algorithm takes the shortest phrase that holds the short form's letters in order. This one takes
the phrase whose initials fit best, and so also accepts initials in another order.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from epicrisis_concepts.abbreviations.forms import singular
from epicrisis_concepts.abbreviations.lists import WORD, read_list

LONGEST_LONG_FORM = 160
_LONGEST_SHORT_FORM = 12

_BRACKET = re.compile(r"[(\[] ?([^()\[\];]{2,160}?) ?(?:[)\];]|[,:] )")
_SHORT_FORM = re.compile(r"[^\W_]+(?:[-/&.+' ][^\W_]+)*")
_LAST_WORD = re.compile(r"(?<![\w-])[^\W_]+(?:[-/&][^\W_]+)*(?= ?$)")
_CLAUSE = re.compile(r"(?s:.*)(?:[.;:!?=]\s|\n\s*\n|\n\W|\s[(\[]|[)\]],?\s|[\t|])")
_PIECE = re.compile(r"\d+|[^\W\d_]+")

_LISTS = read_list("definitions")
_FUNCTION_WORDS = frozenset(_LISTS["function_words"].split())
_NOT_SHORT_FORMS = frozenset(_LISTS["not_short_forms"].split())
_REMARKS = frozenset(_LISTS["remarks"].split())
_NUMERALS: dict[str, str] = _LISTS["numerals"]


class Definition(NamedTuple):
    short_form: str
    start: int
    """Of the long form."""
    end: int
    by_initials: bool
    """Whether the initials alone spell the short form, which seldom happens by chance."""


def find_definitions(text: str) -> Iterator[Definition]:
    for bracket in _BRACKET.finditer(text):
        if definition := _short_form_inside(text, bracket) or _long_form_inside(text, bracket):
            yield definition


def _short_form_inside(text: str, bracket: re.Match[str]) -> Definition | None:
    if not _is_short_form(bracket[1]):
        return None
    start, end = max(bracket.start() - LONGEST_LONG_FORM, 0), bracket.start()
    if clause := _CLAUSE.match(text, start, end):
        start = clause.end()
    return _best_long_form(singular(bracket[1]), text, start, start + len(text[start:end].rstrip(" \n\"'")))


def _long_form_inside(text: str, bracket: re.Match[str]) -> Definition | None:
    word = _LAST_WORD.search(text, max(bracket.start() - _LONGEST_SHORT_FORM - 1, 0), bracket.start())
    if not word or word[0][1:].islower() or not _is_short_form(word[0]):
        return None
    # What follows an abbreviation in brackets is more often a remark: DM (diet managed).
    if not _REMARKS.isdisjoint(WORD.findall(bracket[1].lower())):
        return None
    definition = _best_long_form(singular(word[0]), text, *bracket.span(1))
    return definition if definition and definition.start == bracket.start(1) else None


def _is_short_form(form: str) -> bool:
    if not 2 <= len(form) <= _LONGEST_SHORT_FORM or not _SHORT_FORM.fullmatch(form):
        return False
    if form in _NOT_SHORT_FORMS or (
        form[1:].islower() and form.lower() in _FUNCTION_WORDS | _NOT_SHORT_FORMS
    ):
        return False
    if " " in form:
        return form.count(" ") == 1 and form.isupper() and form[0].isalpha()
    return any(map(str.isupper, form[1:])) or (form[0].isalpha() and len(form) <= 5)


def _best_long_form(short_form: str, text: str, start: int, end: int) -> Definition | None:
    """The best of the phrases that end at `end`."""
    letters = [character for character in short_form.lower() if character.isalnum()]
    pieces = list(_PIECE.finditer(text, start, end))[-2 * len(letters) - 4 :]
    if not pieces or pieces[-1].end() < end - 1:
        return None
    best, best_score = None, 0.0
    unexplained, idle = letters.copy(), 0
    for piece in reversed(pieces):
        word = piece[0].lower()
        initial = _NUMERALS[word] if _NUMERALS.get(word) in unexplained else word[0]
        if word in _FUNCTION_WORDS and not (piece[0].isupper() and initial in unexplained):
            continue
        if initial not in unexplained:
            idle += len(word) > 2
            if initial != letters[0]:
                continue
        else:
            unexplained.remove(initial)
        in_order = initial == letters[0] and _holds_in_order(text[piece.start() : end].lower(), letters)
        score = len(letters) - len(unexplained) - 0.6 * idle + 0.5 * in_order
        by_initials = not unexplained and not idle
        fits = by_initials or (
            not short_form.islower() and (in_order or (not unexplained and idle == 1 < len(letters) - 1))
        )
        if fits and score > best_score:
            best_score = score
            best = Definition(short_form, _compound_start(text, piece.start(), start), end, by_initials)
        if not unexplained and best:
            break
    return best if best and _says_more(text[best.start : end], short_form) else None


def _holds_in_order(phrase: str, letters: list[str]) -> bool:
    rest = iter(phrase)
    return all(letter in rest for letter in letters)


def _compound_start(text: str, position: int, limit: int) -> int:
    """Takes in the 1- of 1-methyl and the non- of non-Hodgkin."""
    while position > limit and not text[position - 1].isspace() and text[position - 1] not in '/"':
        position -= 1
    return position


def _says_more(long_form: str, short_form: str) -> bool:
    return len(long_form) > len(short_form) + 2 and short_form not in WORD.findall(long_form)
