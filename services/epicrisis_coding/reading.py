"""A note as coding sees it: its words, its mentions, and the stretches that could name a code."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from epicrisis_coding.phrases import Hashes, language_hash, phrase_hash, word_hash
from epicrisis_shared.notes.boundaries import JOINTS, stop_keys
from epicrisis_shared.notes.note import Note, Phrase
from epicrisis_shared.search.keys import word_keys
from epicrisis_shared.spans import Span

Ints = NDArray[np.int64]
Parts = tuple[range, ...]
"""The words of a phrase: one run of them, or two with a gap between."""

_LONGEST_PHRASE, _LONGEST_SECOND_PART, _WIDEST_GAP = 12, 3, 10
_LONGEST_MENTION, _LONGEST_EXTENSION, _LEADING_WORDS = 24, 4, 2
_WINDOW = 3000
DENIALS = word_keys("no not without denies negative sin ni niega")
_SENTENCE_ENDS = frozenset(".;!?\n|•")


@dataclass(frozen=True)
class Stretches:
    """Many phrases at once."""

    hashes: Hashes
    edges: Ints
    """For each, the start and stop of each part."""

    def parts(self, place: int) -> Parts:
        edges = self.edges[place].tolist()
        return tuple(map(range, edges[::2], edges[1::2], strict=True))


class Reading:
    def __init__(self, text: str, language: str, mentions: Iterable[Span]) -> None:
        self.note = note = Note(text, language)
        self.language, self._salt = language, np.uint64(language_hash(language))
        hashes = np.array(list(map(word_hash, note.keys)), np.uint64)
        self.whole = range(len(hashes))
        self._totals = np.cumulative_sum(hashes, include_initial=True)
        self.is_weighty: list[bool] = (hashes > 0).tolist()
        self._weighty = np.flatnonzero(hashes)
        self._is_number = np.array([key[0].isdigit() for key in note.keys], bool)

        ends = [form[0] in _SENTENCE_ENDS for form in note.forms]
        breaks = [not (form[0].isalnum() or form == ",") for form in note.forms]
        line_starts = [word > 0 and note.ends_item(word - 1) for word in range(len(ends))]
        sentences, self._clauses = (np.cumsum(np.logical_or(each, line_starts)) for each in (ends, breaks))
        self.sentences: list[int] = sentences.tolist()
        # The two parts of a phrase do not lie on either side of a denial.
        self._claims = sentences + np.cumsum([key in DENIALS for key in note.keys], dtype=np.int64)

        found = ((note.words_in(span.start, span.end)[:_LONGEST_MENTION], span.score) for span in mentions)
        self.mentions = {words: score for words, score in found if words}
        self.mention_at: list[range | None] = [None] * len(ends)
        for words in self.mentions:
            self.mention_at[words.start : words.stop] = [words] * len(words)

    def windows(self) -> list[range]:
        """Candidates take much memory, so a long note's are made a window at a time."""
        return [self.whole[start : start + _WINDOW] for start in self.whole[::_WINDOW]]

    def sentence_of(self, word: int) -> range:
        own = self.sentences[word]
        return range(bisect_left(self.sentences, own), bisect_right(self.sentences, own))

    def runs(self, window: range) -> Stretches:
        """Every short run of words that starts in the window, and stays within a clause."""
        firsts = self._weighty[slice(*self._weighty.searchsorted([window.start, window.stop]))]
        starts = np.repeat(firsts, _LONGEST_PHRASE)
        stops = starts + np.tile(np.arange(1, _LONGEST_PHRASE + 1), len(firsts))
        kept = self._is_run(starts, stops)
        starts, stops = starts[kept], stops[kept]
        return Stretches(self._hash(starts, stops) + self._salt, np.column_stack([starts, stops]))

    def pairs(self, heads: Iterable[range]) -> Stretches:
        """Each head with each few words near it in its sentence: "fracture" of the left "femur"."""
        own = np.array([(words.start, words.stop) for words in heads], np.int64).reshape(-1, 1, 2)
        gaps, lengths = np.mgrid[1 : _WIDEST_GAP + 1, 1 : _LONGEST_SECOND_PART + 1].reshape(2, -1)
        starts = np.hstack([own[..., 1] + gaps, own[..., 0] - gaps - lengths]).ravel()
        stops = starts + np.tile(lengths, 2 * len(own))
        own = np.repeat(own[:, 0], 2 * len(gaps), axis=0)
        kept = self._is_run(starts, stops)
        kept[kept] = (self._claims[starts[kept]] == self._claims[own[kept, 0]]) & ~self._is_number[
            starts[kept]
        ]
        starts, stops, own = starts[kept], stops[kept], own[kept]
        hashes = self._hash(starts, stops) + self._hash(own[:, 0], own[:, 1]) + self._salt
        return Stretches(hashes, np.column_stack([own, starts, stops]))

    def extended(self, words: range) -> range:
        """With the few words after it that may say more: "cyst" in the left kidney."""
        keys, stop, stops = self.note.keys, words.stop, stop_keys(self.language)
        for word in range(words.stop, min(words.stop + _LONGEST_EXTENSION, len(keys))):
            is_stop = keys[word] in JOINTS or (
                self.is_weighty[word] and (keys[word] in stops or self._is_number[word])
            )
            if is_stop or self._clauses[word] != self._clauses[word - 1] or self.mention_at[word]:
                break
            stop = word + 1 if self.is_weighty[word] else stop
        return range(words.start, stop)

    def opens_sentence(self, word: int) -> bool:
        """With at most a word or two before it, such as "new" or "right"."""
        first = self.sentence_of(word).start
        return sum(map(self.note.is_word, range(max(first, word - _LONGEST_PHRASE), word))) <= _LEADING_WORDS

    def may_mention(self, parts: Parts) -> bool:
        return all(self.note.may_mention(Phrase(words, words)) for words in parts)

    def hash(self, parts: Parts) -> int:
        return phrase_hash((self.note.keys[word] for word in chain(*parts)), self.language)

    def spans(self, parts: Sequence[range]) -> list[tuple[int, int]]:
        return sorted({self.note.span(words) for words in parts})

    def _hash(self, starts: Ints, stops: Ints) -> Hashes:
        return np.asarray(self._totals[stops] - self._totals[starts], np.uint64)

    def _is_run(self, starts: Ints, stops: Ints) -> NDArray[np.bool_]:
        """It lies within a clause, and starts and ends with a word that counts."""
        kept = (starts >= 0) & (stops <= len(self._clauses))
        starts, lasts = starts[kept], stops[kept] - 1
        kept[kept] = (
            (self._clauses[starts] == self._clauses[lasts])
            & (self._hash(starts, starts + 1) > 0)
            & (self._hash(lasts, lasts + 1) > 0)
        )
        return kept
