"""The words that tell codes apart, in one form for titles and for notes in either language."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files

from epicrisis_coding.reading import DENIALS, Parts, Reading
from epicrisis_shared.notes.boundaries import CONJUNCTIONS
from epicrisis_shared.search.keys import key_of, word_keys

Marks = frozenset[str]

_WORDS = tomllib.loads((files(__package__) / "marks.toml").read_text(encoding="utf-8"))
_SCALES, _TURNS = word_keys(_WORDS["scales"]), word_keys(_WORDS["turns"]) | DENIALS
_AFTER_DENIAL = word_keys(", with con")
_NUMERAL = re.compile(r"(?:\d|i{1,3}|iv|v)[ab]? ")
_ROMAN = re.compile(r"^(?:i{1,3}|iv|v)(?=[ab]?$)")
_SPELLINGS = {"ph": "f", "th": "t", "y": "i", "ch": "c", "qu": "c", "tion": "cion", "rrh": "r"}
_SPELLING = re.compile("|".join([*_SPELLINGS, r"(?<=(.))\1"]))
_STEM = 9
_ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]")
_ABSENT = re.compile(
    r"\b(?:without|not|except|no|whether with) .*?(?=,| with |$)|unspecified (?:eye|ear)\b", re.IGNORECASE
)
_REACH_BEFORE, _REACH_AFTER = 6, 10


def marks_of(keys: Iterable[str]) -> Marks:
    return frozenset(mark for key in keys for mark in _marks(key))


@lru_cache(maxsize=65_536)
def title_marks(title: str) -> tuple[Marks, Marks]:
    """What a note must say, and with it all that it may say."""
    stated = _ABSENT.sub("", title)
    needed, allowed = (
        marks_of(f"{word} " for word in key_of(each).split()) for each in (_ASIDE.sub("", stated), stated)
    )
    return needed - SOFT, allowed


def marks_around(reading: Reading, parts: Parts) -> Marks:
    """What a phrase and the words beside it say, short of the next mention or denial."""
    keys = reading.note.keys
    first, last = min(words.start for words in parts), max(words.stop for words in parts) - 1
    words = [
        *reversed(_reach(reading, first, -1)),
        *_affirmed(reading, [*range(first, last + 1), *_reach(reading, last, 1)]),
    ]
    said = marks_of(
        keys[word]
        for word in words
        # Most numbers are doses and results.
        if not (keys[word][0].isdigit() or _NUMERAL.fullmatch(keys[word]))
        or first
        <= word
        <= last + (keys[word][-2].isalpha() or word + 1 == len(keys) or not reading.note.is_word(word + 1))
        or keys[word - 1] in _SCALES
    )
    return said | {"bilateral"} if {"left", "right"} <= said else said


def _affirmed(reading: Reading, words: Iterable[int]) -> Iterator[int]:
    """A name may hold a denial of its own: "migraine without aura, intractable"."""
    is_denied = False
    for word in words:
        key = reading.note.keys[word]
        is_denied = key in DENIALS or (is_denied and key not in _AFTER_DENIAL)
        if not is_denied:
            yield word


def _reach(reading: Reading, edge: int, step: int) -> list[int]:
    """What follows a comma or "and" counts only if it holds no mention of its own: "asthma, mild"."""
    keys, own = reading.note.keys, reading.mention_at[edge]
    words: list[int] = []
    sure = None
    for word in range(edge + step, edge + step * (1 + (_REACH_AFTER if step > 0 else _REACH_BEFORE)), step):
        if (
            not 0 <= word < len(keys)
            or reading.sentences[word] != reading.sentences[edge]
            or keys[word] in _TURNS
        ):
            break
        if reading.mention_at[word] not in (None, own):
            # What "with" joins to it may be the rest of its name: "gallstones with cholecystitis".
            return words[:sure]
        if not reading.note.is_word(word) or keys[word] in CONJUNCTIONS:
            if step < 0 and keys[word] not in CONJUNCTIONS:
                break
            sure = len(words)
        words.append(word)
    return words


@lru_cache(maxsize=65_536)
def _marks(key: str) -> tuple[str, ...]:
    return _synonyms().get(stem := _stem(key), (stem,)) if key[0].isalnum() else ()


def _stem(key: str) -> str:
    """Alike for most cognates, and for a word's genders."""
    word = _ROMAN.sub(lambda match: str(["i", "ii", "iii", "iv", "v"].index(match[0]) + 1), key.rstrip())
    if word in ("left", "right") or not word.isalpha():
        return word
    word = _SPELLING.sub(lambda match: _SPELLINGS.get(match[0], ""), word)
    return (word.rstrip("aeo") if len(word) > 4 else word)[:_STEM]


@cache
def _synonyms() -> dict[str, tuple[str, ...]]:
    pairs = [("", _WORDS["neutral"]), *_WORDS["synonyms"].items()]
    return {
        _stem(key): tuple(sorted(map(_stem, word_keys(meaning))))
        for meaning, words in pairs
        for key in word_keys(words)
    }


SOFT = marks_of(word_keys(_WORDS["soft"]))
"""A code may have these though the note does not say them."""
SIDES = marks_of(word_keys("left right bilateral"))
