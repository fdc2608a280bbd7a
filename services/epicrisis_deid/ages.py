"""Reads ages, and the small numbers that ages and dates are written with, in digits or in words."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

from unicode_rbnf import FormatPurpose, RbnfEngine

from epicrisis_deid.terms import fold, key_of

FIRST_HIDDEN_AGE = 90

_LONGEST_AGE = 80
_LARGEST_SPELT = 125
_MOST_WORDS = 5
_TOKEN = re.compile(r"\d+|[^\W\d_]+?(?=j(?:ä|ae?)hrig)|[^\W\d_]+", re.IGNORECASE)
_VARIANTS = [
    ("onehundred", "hundred"),
    ("hundred", "hundredand"),
    ("einhundert", "hundert"),
    ("vuit", "huit"),
]

# A lone m, w or d is as often the patient's sex, so it is not a unit.
_PER_YEAR = {
    word: count
    for count, words in {
        1: "year years yr yrs ano anos any anys jahr jahre jahren",
        12: "month months mo mos mth mths mes meses mesos monat monate monaten",
        52: "week weeks wk wks semana semanas setmana setmanes woche wochen",
        365: "day days dia dias dies tag tage tagen",
        8760: "hour hours hr hrs hora horas hores stunde stunden",
    }.items()
    for word in words.split()
}
_FILLER = re.compile(
    r"[adfhijmosuwy]|yo[mf]?|old|of|aged?|and|to|or|half|early|mid|late|something|ish|st|nd|rd|th|de|eda[dt]"
    r"|vida|medio|mig|tantos|pico|und|bis|alt|er|anfang|mitte|ende|jae?hrig(?:e[mnrs]?)?"
)
_DECADES = {
    re.compile(pattern): age
    for age, pattern in {
        20: "twenties",
        30: "thirties",
        40: "forties",
        50: "fifties",
        60: "sixties|sexagenari.*",
        70: "seventies|septuagenari.*",
        80: "eighties|octogenari.*",
        90: "nineties|nonagenari.*",
        100: "centenari.*",
    }.items()
}
_FRACTION = re.compile(r"(?<=\d)(?:[.,](\d\d?)(?!\d)| 1/2| ?½)")
# "Over 89" is written >89 or 89+.
_OPEN_ENDED = re.compile("[>≥+]")


class Spelling(NamedTuple):
    """One of CLDR's ways of writing numbers out, such as English ordinals."""

    language: str
    rules: str

    def write(self, value: int) -> str:
        return _engine(self.language).format_number(value, ruleset_names=[self.rules]).text


class Token(NamedTuple):
    """A word or a number. A number in words may be several words long."""

    start: int
    end: int
    word: str
    value: int | None = None
    spelling: Spelling | None = None


def age_in_years(text: str) -> float | None:
    """The oldest age that the text states. A word that is not understood makes it unreadable."""
    if len(text) > _LONGEST_AGE or _OPEN_ENDED.search(text):
        return None
    # Blanked rather than cut, so that each fraction can be found by where its number ends.
    fractions = {match.start(): float(f"0.{match[1] or 5}") for match in _FRACTION.finditer(text)}
    text = _FRACTION.sub(lambda match: " " * len(match[0]), text)
    tokens = list(read_tokens(text))
    if any(
        a.value is not None and b.value is not None and text[a.end : b.start].isspace()
        for a, b in pairwise(tokens)
    ):
        return None  # "Nine two" may be 92.
    amounts: dict[int, float] = {}
    per_year = 1
    for token in reversed(tokens):
        if token.word in _PER_YEAR:
            per_year = _PER_YEAR[token.word]
        elif token.value is not None or not _FILLER.fullmatch(token.word):
            value = _decade(token.word) if token.value is None else token.value
            if value is None:
                return None
            amounts[per_year] = max(value + fractions.get(token.end, 0), amounts.get(per_year, 0))
    return sum(value / count for count, value in amounts.items()) if amounts else None


def read_tokens(text: str, language: str = "en") -> Iterator[Token]:
    """Where languages spell a number alike, it is taken to be in `language`."""
    words = list(_TOKEN.finditer(text))
    first = 0
    while first < len(words):
        start, end = words[first].span()
        word = fold(words[first][0])
        token, count = Token(start, end, word, int(word) if word.isdecimal() else None), 1
        if token.value is None:
            joined = ""
            for length, last in enumerate(words[first : first + _MOST_WORDS], 1):
                joined += fold(last[0])
                if readings := _number_words().get(joined):
                    reading = next((r for r in readings if r[1].language == language), readings[0])
                    token, count = Token(start, last.end(), joined, *reading), length
        yield token
        first += count


def ordinal_suffix(number: int) -> str:
    return "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _decade(word: str) -> int | None:
    return next((age for pattern, age in _DECADES.items() if pattern.fullmatch(word)), None)


@cache
def _engine(language: str) -> RbnfEngine:
    return RbnfEngine.for_language(language)


@cache
def _number_words() -> dict[str, list[tuple[int, Spelling]]]:
    table: dict[str, list[tuple[int, Spelling]]] = {}
    purposes = [FormatPurpose.CARDINAL, FormatPurpose.ORDINAL]
    for language, purpose, value in product(["en", "es", "ca", "de"], purposes, range(_LARGEST_SPELT + 1)):
        for rules, written in _engine(language).format_number(value, purpose).text_by_ruleset.items():
            keys = {key_of(written)}
            for standard, variant in _VARIANTS:
                keys |= {key.replace(standard, variant) for key in keys}
            for key in keys:
                table.setdefault(key, []).append((value, Spelling(language, rules)))
    return table
