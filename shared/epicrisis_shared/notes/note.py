"""A note as a row of words, in which each abbreviation gives way to its expansion."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from epicrisis_shared.notes.abbreviations import Abbreviation, find_abbreviations
from epicrisis_shared.notes.boundaries import JOINTS, SHORTEST_WRAPPED_LINE, STOP_AFTER_LETTER
from epicrisis_shared.search.keys import WORD, word_key

# A name does not run across these, or "abdominal pain, chest tightness" would hold "Pain, Chest".
_BREAK = (
    r",(?! ?(?i:type|stage|grade|tipo|estadio)\b|\d)|(?<!\b\w)(?<!\b[Ss]t)\.(?!\d)|[;:!?()\[\]|*•\t]|  +| - "
    rf"|\n(?=[ \t\r]*+(?:[^\w\s]|[A-Z][a-z]|\d+[.)]|\n))|{STOP_AFTER_LETTER}"
)
_TOKEN = re.compile(f"({WORD}|{_BREAK})")
_LONGEST_KEY = 160


class Phrase(NamedTuple):
    words: Sequence[int]
    own: range
    """The words that no other phrase may have. A conjunct shares the rest."""


class Note:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        parts = _TOKEN.split(text)
        edges = list(accumulate(map(len, parts)))
        self.forms: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.abbreviations: list[tuple[range, Abbreviation]] = []
        self._expand(parts[1::2], edges[:-1:2], edges[1::2])
        self.keys = list(map(word_key, self.forms))
        # Part of an expansion is no mention, unless it is a list: MRSA does not mention methicillin.
        self._welded = {
            word
            for words, abbreviation in self.abbreviations
            for word in words[1:]
            if abbreviation.expansion and JOINTS.isdisjoint(self.keys[word - 1 : word + 1])
        }
        # RA in "98% on RA" names nothing, though it may be part of a longer name.
        self._barred = {words for words, abbreviation in self.abbreviations if not abbreviation.expansion}
        line = "".join(self.keys)
        # The keys from each word on. Every name that starts at a word is a prefix of its tail.
        self.tails = [line[at : at + _LONGEST_KEY] for at in accumulate(map(len, self.keys), initial=0)]

    def words_in(self, start: int, end: int) -> range:
        """Without punctuation at either end."""
        first, last = bisect_right(self.ends, start), bisect_left(self.starts, end)
        while first < last and not self.is_word(first):
            first += 1
        while first < last and not self.is_word(last - 1):
            last -= 1
        return range(first, last)

    def may_mention(self, phrase: Phrase) -> bool:
        first = min(phrase.words)
        edges = (phrase.own.start, phrase.own.stop, first, max(phrase.words) + 1)
        # "Non-ischemic cardiomyopathy" denies the adjective and not the disease.
        is_cut = first > 0 and self.keys[first - 1] == "non " and len(phrase.words) > 1
        return not is_cut and self._welded.isdisjoint(edges) and phrase.words not in self._barred

    def ends_item(self, word: int) -> bool:
        """Whether a line ends after this word, and is too short to have been wrapped."""
        end = self.ends[word]
        lowest = end - SHORTEST_WRAPPED_LINE
        return "\n" in self.text[end : self.starts[word + 1]] and (
            lowest < 0 or "\n" in self.text[lowest:end]
        )

    def is_word(self, word: int) -> bool:
        return 0 <= word < len(self.forms) and self.forms[word][0].isalnum()

    def key(self, words: Sequence[int]) -> str:
        return "".join([self.keys[word] for word in words if self.forms[word][0].isalnum()])

    def wording(self, words: Sequence[int]) -> str:
        return " ".join([self.forms[word] for word in words if self.forms[word][0].isalnum()])

    def span(self, words: Sequence[int]) -> tuple[int, int]:
        return self.starts[min(words)], self.ends[max(words)]

    def _expand(self, forms: list[str], starts: list[int], ends: list[int]) -> None:
        done = 0
        for abbreviation in [*find_abbreviations(self.text, self.language), None]:
            first = bisect_left(starts, abbreviation.start) if abbreviation else len(forms)
            self.forms += forms[done:first]
            self.starts += starts[done:first]
            self.ends += ends[done:first]
            if abbreviation:
                long, done = _TOKEN.findall(abbreviation.expansion), bisect_left(starts, abbreviation.end)
                words = range(len(self.forms), len(self.forms) + (len(long) or done - first))
                self.abbreviations.append((words, abbreviation))
                self.forms += long or forms[first:done]
                self.starts += [abbreviation.start] * len(long) or starts[first:done]
                self.ends += [abbreviation.end] * len(long) or ends[first:done]
