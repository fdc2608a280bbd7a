"""Finds terms as whole words, whatever their case, accents and separators."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from epicrisis_shared.spans import Span

_WORD = re.compile(r"([^\W\d_]+|\d+)")
# In a note, a capital after a small letter starts a word too: exports glue fields together ("SmithDOB").
_GLUED_WORD = re.compile(r"([A-ZÀ-ÖØ-Þ]*+[^\W\d_A-ZÀ-ÖØ-Þ]++|[A-ZÀ-ÖØ-Þ]++|\d+)")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_HEAD = 3


def fold(word: str) -> str:
    return word.lower() if word.isascii() else _fold_accents(word)


def words_of(text: str) -> list[str]:
    """Runs of letters and runs of digits, so that `MRN4471` holds the word `4471`."""
    return _WORD.findall(text)


def key_of(term: str) -> str:
    return "".join(map(fold, words_of(term)))


def spellings(term: str) -> set[str]:
    """The keys that a term is found under: Müller is also written Muller and Mueller."""
    return {key_of(term), key_of(term.lower().translate(_UMLAUTS))}


class _Words(NamedTuple):
    keys: list[str]
    bounds: list[int]
    """Word `i` runs from `bounds[2 * i]` to `bounds[2 * i + 1]`."""


class SearchableText:
    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, terms: Iterable[tuple[str, str]]) -> Iterator[Span]:
        """Takes terms with their types. Yields the longest that starts at each word, so spans may overlap."""
        types = {key: type_ for term, type_ in terms for key in spellings(term) if key}
        if not types:
            return
        keys = sorted(types)
        heads = {key[:length] for key in keys for length in range(1, _HEAD + 1)}
        for words in self._readings:
            for first in [i for i, word in enumerate(words.keys) if word[:_HEAD] in heads]:
                if found := _longest(words.keys, first, keys):
                    key, last = found
                    yield Span(words.bounds[2 * first], words.bounds[2 * last + 1], types[key])

    @cached_property
    def _readings(self) -> list[_Words]:
        """The words as written and, where that differs, with their umlauts spelt out."""
        pieces = _GLUED_WORD.split(self.text)
        words, bounds = pieces[1::2], list(accumulate(map(len, pieces)))
        readings = [_Words(list(map(fold, words)), bounds)]
        if any(umlaut in self.text for umlaut in "äöüÄÖÜ"):
            readings.append(_Words([fold(word.lower().translate(_UMLAUTS)) for word in words], bounds))
        return readings


def _longest(words: list[str], first: int, keys: list[str]) -> tuple[str, int] | None:
    """Joins words for as long as they begin a key. Unlike a substring search, it never looks inside one."""
    joined, found = "", None
    for last in range(first, len(words)):
        joined += words[last]
        place = bisect_left(keys, joined)
        if place == len(keys) or not keys[place].startswith(joined):
            break
        if keys[place] == joined:
            found = joined, last
    return found


def _fold_accents(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", word.casefold())
    return _ACCENTS.sub("", decomposed).translate(_PLAIN_LETTERS)
