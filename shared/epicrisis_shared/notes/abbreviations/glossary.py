"""The common clinical abbreviations of a language, and the choice among their senses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from epicrisis_shared.notes.abbreviations.forms import lengths_by_first_word, singular
from epicrisis_shared.notes.abbreviations.lists import LANGUAGES, read_list

_AT = 40
_NEAR = 100
# Stands for the abbreviation in its context. Normalised text never holds it.
_MARK = "\0"
_NOT_INSIDE_WORD = r"(?!(?<=[^\W\d])[^\W\d])"
_NAMED_CUE = re.compile(r"<(\w+)>")
_BESIDE_MARK = re.compile(rf"(?:\b(\w+) +)?{_MARK}(?: +(\w+))?")


@dataclass(frozen=True, slots=True)
class Sense:
    means: str
    at: re.Pattern[str] | None = None
    near: re.Pattern[str] | None = None
    default: bool = False


@dataclass(frozen=True, slots=True)
class Listing:
    senses: tuple[Sense, ...]
    is_word: bool = False


class Glossary:
    def __init__(self, lists: dict[str, Any]) -> None:
        self._cues: dict[str, str] = lists.get("cues", {})
        self._diagnosis = self._compile(self._cues.get("diagnosis"))
        self._any_case = {
            form.lower(): self._listing(value) for form, value in lists.get("any_case", {}).items()
        }
        self._as_written = {
            **dict.fromkeys(lists.get("no_concept", "").split(), self._listing("")),
            **{form: self._listing(value) for form, value in lists.get("as_written", {}).items()},
            **{form: self._listing(value, True) for form, value in lists.get("also_words", {}).items()},
        }
        self.lengths = lengths_by_first_word([*self._any_case, *self._as_written])

    def get(self, form: str) -> Listing | None:
        for spelling in (form, singular(form)):
            if listing := self._as_written.get(spelling) or self._any_case.get(spelling.lower()):
                return listing
        return None

    def expand(
        self, listing: Listing, text: str, start: int, end: int, spelt_out: Callable[[str], bool]
    ) -> str:
        """The words at the form decide, else the note, else the words near it, else the default."""
        senses = listing.senses
        if len(senses) == 1 and senses[0].default and not senses[0].at and not listing.is_word:
            return senses[0].means
        context = _context(text, start, end, _AT)
        lowered = context.lower()
        for sense in senses:
            if sense.at and sense.at.search(context if sense.at.flags & re.IGNORECASE else lowered):
                return sense.means
        if listing.is_word and self._is_plain_word(context):
            return ""
        open_senses = [sense for sense in senses if sense.near or sense.default]
        named = [sense for sense in open_senses if sense.means and spelt_out(sense.means)]
        if len(named) == 1:
            return named[0].means
        fallback = next((sense.means for sense in senses if sense.default), "")
        nearest = _nearest(named or open_senses, _context(text, start, end, _NEAR).lower())
        return nearest.means if nearest else fallback

    def _is_plain_word(self, context: str) -> bool:
        """Among words in capitals, case tells nothing."""
        beside = _BESIDE_MARK.search(context)
        neighbours = beside.groups("") if beside else ()
        if not any(word.isupper() and word.lower() not in self._any_case for word in neighbours):
            return False
        return not (self._diagnosis and self._diagnosis.search(context.lower()))

    def _listing(self, value: str | list[str | dict[str, Any]], is_word: bool = False) -> Listing:
        return Listing(tuple(map(self._sense, [value] if isinstance(value, str) else value)), is_word)

    def _sense(self, value: str | dict[str, Any]) -> Sense:
        if isinstance(value, str):
            return Sense(value, default=True)
        at, near = self._compile(value.get("at")), self._compile(value.get("near"))
        return Sense(value["means"], at, near, value.get("default", False))

    def _compile(self, cue: str | None) -> re.Pattern[str] | None:
        if cue is None:
            return None
        while _NAMED_CUE.search(cue):
            cue = _NAMED_CUE.sub(lambda name: f"(?:{self._cues[name[1]]})", cue)
        # Searching a lower-case copy is several times faster than ignoring case.
        flags = re.MULTILINE | (re.IGNORECASE if "(?-i:" in cue else 0)
        return re.compile(f"{_NOT_INSIDE_WORD}(?:{cue.replace('@', _MARK)})", flags)


def _context(text: str, start: int, end: int, reach: int) -> str:
    return f"{text[max(start - reach, 0) : start]}{_MARK}{text[end : end + reach]}"


def _nearest(senses: list[Sense], context: str) -> Sense | None:
    mark = context.index(_MARK)
    distances = (
        (max(mark - cue.end(), cue.start() - mark), rank)
        for rank, sense in enumerate(senses)
        if sense.near
        for cue in sense.near.finditer(context)
    )
    nearest = min(distances, default=None)
    return senses[nearest[1]] if nearest else None


def glossary(language: str) -> Glossary:
    """It is empty for a language without a list."""
    return _load(language if language in LANGUAGES else None)


@cache
def _load(language: str | None) -> Glossary:
    return Glossary(read_list(language) if language else {})
