"""Cuts a note into statements, the stretches that a cue cannot leave, and follows its sections and lists."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from epicrisis_shared.notes.boundaries import SHORTEST_WRAPPED_LINE, STOP_AFTER_LETTER
from epicrisis_shared.notes.context.lexicon import Lexicon
from epicrisis_shared.notes.context.tokens import Range, split

# A line end, a colon, or a full stop. The text is folded, so digits are 0.
_BREAK = re.compile(r"[.!:\n](?:(?<=\n)\s*|(?<=:)|(?!\S)|(?<=[a-z]{3}\.)(?=[a-z]{2}))")
_AFTER_LETTER = re.compile(r"(?<=\s[a-z])\.")
_STOP_AFTER_LETTER = re.compile(STOP_AFTER_LETTER)
_BULLET = re.compile(r"(?:[-·>]+(?!ve\b)|\*(?!\*)|\(?00?[.)](?!0)|[a-z]\)|o(?=\t))[ \t]*")
# Words that start a line, within any markup; then a colon (group 2), or a dash or the line end (group 3).
_TITLE = re.compile(r"[#*=_\[ ]{0,9}([a-z][a-z /&]{0,50}+)[#*=_\] ]{0,9}(?:(:)|(-|\.? *(?:\n|\Z)))?")
_LAST_WORD = re.compile(r"(\b[a-z][a-z.]*+|[,/:])[ \t*_]*\Z")
_FIELD_VALUE = re.compile(r": *[a-z]+ *\Z")
_WORD = re.compile(r"[a-z]+|[/&]")
_LONGEST_WORD = 16
_LONGEST_HEADING = 60
_LONGEST_LABEL = 4


class Statement(NamedTuple):
    start: int
    end: int
    first: int
    last: int
    """Its mentions are `mentions[first:last]`."""
    section: int
    """The flags of the heading above it."""
    is_item: bool
    """It belongs to the list under the latest statement that leads."""
    leads: bool


def statements(text: str, folded: str, mentions: Sequence[Range], lexicon: Lexicon) -> Iterator[Statement]:
    """Those that hold a mention or lead into a list. `mentions` are disjoint."""
    return _Layout(text, folded, mentions, lexicon).statements()


class _Layout:
    def __init__(self, text: str, folded: str, mentions: Sequence[Range], lexicon: Lexicon) -> None:
        self._text, self._folded, self._lexicon = text, folded, lexicon
        self._mentions = [*mentions, (len(text) + 1, len(text) + 1)]
        self._found: list[Statement] = []
        self._start = self._line_start = self._first = 0
        self._section = self._heading_end = 0
        self._spans_paragraphs = False
        self._is_bulleted = self._is_item = self._list_is_open = False
        self._list_is_bulleted: bool | None = None

    def statements(self) -> Iterator[Statement]:
        folded, mentions = self._folded, self._mentions
        self._begin_line(len(folded) - len(folded.lstrip()))
        upcoming = 0
        for match in _BREAK.finditer(folded):
            at, after = match.span()
            while mentions[upcoming][1] <= at:
                upcoming += 1
            if mentions[upcoming][0] <= at or at < self._start:
                continue
            if folded[at] == "\n":
                self._at_line_end(at, after)
            elif folded[at] == ":":
                self._at_colon(at)
            elif self._ends_sentence(at):
                self._cut(at, after)
                self._notice_new_topic()
                self._is_item = False
                self._list_is_open &= bool(self._list_is_bulleted)
        self._cut(len(folded), len(folded))
        return iter(self._found)

    def _ends_sentence(self, at: int) -> bool:
        if _AFTER_LETTER.match(self._folded, at):
            return bool(_STOP_AFTER_LETTER.match(self._text, at))
        return (
            self._folded[at - 1].isspace()
            or self._word_before(at) not in self._lexicon.words["abbreviations"]
        )

    def _cut(self, end: int, next_start: int, leads: bool = False) -> None:
        first = last = self._first
        while self._mentions[last][0] < end:
            last += 1
        if last > first or leads:
            self._found.append(Statement(self._start, end, first, last, self._section, self._is_item, leads))
        self._start, self._first = next_start, last

    def _at_line_end(self, at: int, after: int) -> None:
        folded = self._folded
        is_paragraph = folded.count("\n", at, after) > 1
        has_bullet = bool(_BULLET.match(folded, after))
        last_word = self._word_before(at) if at > self._start else ""
        is_value = _FIELD_VALUE.search(folded, max(at - _LONGEST_WORD, 0), at)
        dangles = last_word in self._lexicon.words["unfinished"] and not is_value
        is_finished = at == self._start or last_word == ":" or is_paragraph or has_bullet
        if not is_finished and self._wraps(at, after, dangles):
            self._line_start = after
            return
        leads = last_word == ":" or (dangles and has_bullet)
        self._cut(at, after, leads)
        if leads:
            self._list_is_open, self._list_is_bulleted = True, None
        elif is_paragraph:
            self._list_is_open = False
        if is_paragraph and not self._spans_paragraphs:
            self._spans_paragraphs = self._is_blank(self._heading_end, at)
            self._section *= self._spans_paragraphs
        self._begin_line(after)

    def _wraps(self, at: int, after: int, dangles: bool) -> bool:
        """Whether a sentence goes on in the next line."""
        if self._folded.startswith("#", after):
            return False
        title = _TITLE.match(self._folded, after)
        if title and title[2] and len(title[1].split()) <= _LONGEST_LABEL:
            return False
        if title and title[3] is not None and tuple(split(title[1])) in self._lexicon.headings:
            return False
        word = _WORD.match(self._folded, after)
        if dangles or (word and word[0] in self._lexicon.words["continuing"]):
            return True
        is_long = at - self._line_start >= SHORTEST_WRAPPED_LINE
        return is_long and self._text[after : after + 1].islower()

    def _begin_line(self, start: int) -> None:
        self._line_start = start
        bullet = _BULLET.match(self._folded, start)
        if bullet and bullet.end() <= self._mentions[self._first][0]:
            start = bullet.end()
        self._start = start
        self._notice_new_topic()
        if self._list_is_bulleted is None:
            self._list_is_bulleted = bool(bullet)
        if title := _TITLE.match(self._folded, start):
            self._read_title(title, bool(bullet))
        self._is_item = self._list_is_open = self._list_is_open and self._list_is_bulleted == bool(bullet)

    def _read_title(self, title: re.Match[str], has_bullet: bool) -> None:
        """The start of a line may be a known heading, or look like one and so end the section."""
        words = title[1].split()
        is_set_off = title[2] or title[3] is not None
        is_mention = self._mentions[self._first][0] < title.end(1)
        if not is_set_off or self._is_subheading(words):
            return
        if (section := self._lexicon.headings.get(tuple(split(title[1])))) is not None:
            if title[2] or not (is_mention and has_bullet):
                self._open_section(section, title.end(1))
        elif len(words) <= _LONGEST_LABEL and not has_bullet:
            stands_out = (
                title[0].startswith(("#", "**")) or self._text[title.start(1) : title.end(1)].isupper()
            )
            is_label = title[2] or (title[3] != "-" and stands_out)
            self._list_is_open &= not title[2]
            if is_label and not is_mention and self._lexicon.words["relatives"].isdisjoint(words):
                self._open_section(0, title.end(1))

    def _at_colon(self, at: int) -> None:
        """A known heading and a colon count within a line too, at a sentence's start or with a capital."""
        lowest = max(self._start, at - _LONGEST_HEADING)
        words = list(_WORD.finditer(self._folded, lowest, at))
        keys = tuple(word[0] for word in words)
        if not words or self._folded[words[-1].end() : at].strip(" *_"):
            return
        for index, word in enumerate(words):
            section = self._lexicon.headings.get(keys[index:])
            if section is None or not (index == 0 or self._text[word.start()].isupper()):
                continue
            if not self._is_subheading(keys[index:]):
                start = word.start()
                if not self._splits_mention(start):
                    self._cut(start, start)
                self._open_section(section, at + 1)
                if self._mentions[self._first][0] > at:
                    self._start = at + 1
            return

    def _is_subheading(self, words: Sequence[str]) -> bool:
        return bool(self._section) and " ".join(words) in self._lexicon.words["subheadings"]

    def _notice_new_topic(self) -> None:
        """Prose leaves a section without a heading: "On examination, ..."."""
        if self._section:
            words = split(self._folded, self._start, self._start + _LONGEST_HEADING)[:_LONGEST_LABEL]
            if not self._lexicon.words["new_topics"].isdisjoint(accumulate(words, "{} {}".format)):
                self._open_section(0, self._start)

    def _splits_mention(self, at: int) -> bool:
        index = bisect_left(self._mentions, (at, at))
        return index > 0 and self._mentions[index - 1][1] > at

    def _open_section(self, section: int, heading_end: int) -> None:
        self._section, self._heading_end, self._spans_paragraphs = section, heading_end, False
        self._is_item = self._list_is_open = False

    def _is_blank(self, start: int, end: int) -> bool:
        return end - start < _LONGEST_HEADING and not self._folded[start:end].strip(" \t\n:.*_=-#]")

    def _word_before(self, at: int) -> str:
        word = _LAST_WORD.search(self._folded, max(at - _LONGEST_WORD, 0), at)
        return " ".join(split(word[1])) if word else ""
