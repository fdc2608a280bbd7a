"""The words that tell codes apart, in one form for titles and for notes in either language."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain

from epicrisis_shared.search.keys import key_of, word_keys

Marks = frozenset[str]

_WORDS = tomllib.loads((files(__package__) / "marks.toml").read_text(encoding="utf-8"))
_ROMAN = re.compile(r"^(?:i{1,3}|iv|v)(?=[ab]?$)")
_SPELLINGS = {"ph": "f", "th": "t", "y": "i", "ch": "c", "qu": "c", "tion": "cion", "rrh": "r"}
_SPELLING = re.compile("|".join([*_SPELLINGS, r"(?<=(.))\1"]))
_STEM = 9
_ASIDE = re.compile(r"\([^)]*\)|\[[^\]]*\]")
_ABSENT = re.compile(
    r"\b(?:without|not|except|no|whether with) .*?(?=,| with | of (?:right|left|unspecified)|$)|type I or II",
    re.IGNORECASE,
)


def listed(name: str) -> frozenset[str]:
    """The keys of a list in marks.toml."""
    return word_keys(_WORDS[name])


def stated(title: str) -> str:
    """Without what it says is absent."""
    return _ABSENT.sub("", title)


def marks_of(keys: Iterable[str]) -> Marks:
    return frozenset(chain.from_iterable(map(_marks, keys)))


@lru_cache(maxsize=65_536)
def title_marks(title: str) -> tuple[Marks, Marks]:
    """What a note must say, and with it all that it may say."""
    title = stated(title)
    needed, allowed = (
        marks_of(f"{word} " for word in key_of(each).split()) for each in (_ASIDE.sub("", title), title)
    )
    return needed - SOFT, allowed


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


SOFT = marks_of(listed("soft"))
"""A code may have these though the note does not say them."""
SIDES = marks_of(word_keys("left right bilateral"))
