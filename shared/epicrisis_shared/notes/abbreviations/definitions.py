"""Abbreviations that a text defines, as "long form (LF)" or as "LF (long form)"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from epicrisis_shared.notes.abbreviations.forms import singular
from epicrisis_shared.notes.abbreviations.lists import WORD, read_list
from epicrisis_shared.notes.abbreviations.long_forms import FUNCTION_WORDS, best_fit

LONGEST_LONG_FORM = 160
_LONGEST_SHORT_FORM = 12
_LONGEST_WITHOUT_CAPITALS = 5

_BRACKET = re.compile(rf"[(\[] ?([^()\[\];]{{2,{LONGEST_LONG_FORM}}}?) ?(?:[)\];]|[,:] )")
_SHORT_FORM = re.compile(r"[^\W_]++(?:(?:[-/&.+' ]|,(?=\d))[^\W_]++)*")
_LAST_WORD = re.compile(r"(?<![\w-])[^\W_]++(?:[-/&][^\W_]++)*(?= ?$)")
# Up to the last break that no long form crosses. The bracket of (R)-baclofen is none.
_EARLIER_CLAUSES = re.compile(r"(?s:.*)(?:[.;:!?=]\s|\n\W|\s[(\[](?!\S{1,3}\)-)|[)\]],?\s|[\t|])")

_NOT_SHORT_FORMS = FUNCTION_WORDS | frozenset(read_list("definitions")["not_short_forms"].split())
_REMARKS = frozenset(read_list("definitions")["remarks"].split())
_RELATIVES = frozenset(read_list("definitions")["relatives"].split())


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
    if earlier := _EARLIER_CLAUSES.match(text, start, end):
        start = earlier.end()
    return _define(bracket[1], text, start, start + len(text[start:end].rstrip(" \n\"',")))


def _long_form_inside(text: str, bracket: re.Match[str]) -> Definition | None:
    word = _LAST_WORD.search(text, max(bracket.start() - _LONGEST_SHORT_FORM - 1, 0), bracket.start())
    if not word or word[0][1:].islower() or not _is_short_form(word[0]):
        return None
    if not _REMARKS.isdisjoint(WORD.findall(bracket[1].lower())):
        return None
    definition = _define(word[0], text, *bracket.span(1))
    return definition if definition and definition.start == bracket.start(1) else None


def _is_short_form(form: str) -> bool:
    if not 2 <= len(form) <= _LONGEST_SHORT_FORM or not _SHORT_FORM.fullmatch(form):
        return False
    if " " in form:
        return form.count(" ") == 1 and form.isupper() and form[0].isalpha()
    if any(map(str.isupper, form[1:])):
        return form not in _NOT_SHORT_FORMS
    return (
        form[0].isalpha() and len(form) <= _LONGEST_WITHOUT_CAPITALS and form.lower() not in _NOT_SHORT_FORMS
    )


def _define(form: str, text: str, start: int, end: int) -> Definition | None:
    form = singular(form)
    fit = best_fit(form, text, start, end)
    if not fit or (form.islower() and not fit.by_initials):
        return None
    # Takes in the 1- of 1-methyl and the non- of non-Hodgkin.
    first = fit.start
    while first > start and not text[first - 1].isspace() and text[first - 1] not in '/"':
        first -= 1
    long_form = text[first:end]
    words = WORD.findall(long_form)
    if len(long_form) <= len(form) + 2 or form in words or words[-1].lower() in _RELATIVES:
        return None
    return Definition(form, first, end, fit.by_initials)
