"""Stand-ins for names, word by word.

For a patient, a word's stand-in depends on that word alone, so "Ann Lee", "LEE, Ann" and "Mrs Lee" agree
in every note. It begins with the stand-in of its first letter, so "A. Lee" agrees too.
"""

import re
from collections.abc import Collection
from functools import cache

from epicrisis_deid.dates import in_case_of
from epicrisis_deid.surrogates.chance import Chooser, Dice
from epicrisis_deid.surrogates.lists import LANGUAGES, word_list, word_set
from epicrisis_deid.terms import fold, key_of

# Every list of names and stems has entries under each of these.
INITIALS = "abcdefgjlmnprst"

_WORD = re.compile(r"(?<![^\W\d_]')(?:[^\W\d_]'(?=[^\W\d_]{2}))?[^\W\d_]+|(?<=')(?!s\b)[^\W\d_]+", re.I)
_SPELT_OUT_UMLAUT = re.compile("(?<=[aou])e")
_FEMALE_ENDING = re.compile(
    r".{2,}(?:ette|ee?sha|isha|iqua|lynn?|anne|ianna|beth|linde?|gard|tra?ud|hilde?|ncion)"
)
_MALE_ENDING = re.compile(r".{2,}(?:fried|hardo|berto|aldo|ulfo|arius|avius|esh|deep)")
_MOST_INITIALS = 3
_MOST_THROWS = 12


class People:
    def __init__(self, chooser: Chooser, language: str, names: Collection[str]) -> None:
        self._chooser, self._language = chooser, language
        dice, letters = chooser.dice("initials"), list(INITIALS)
        ring = [letters.pop(dice.pick(range(len(letters)))) for _ in INITIALS]
        self._initials = dict(zip(ring, ring[1:] + ring[:1], strict=True))
        self._spelt_in_full = {
            key_of(word)
            for words in map(_WORD.findall, names)
            for word in words
            if not word.isupper() or (len(words) > 1 and all(map(str.isupper, words)))
        }
        # Where a word stands in this note cannot decide a stand-in that other notes must share.
        self._seen_as_given = set() if chooser.is_stable else {_given_name(name, language) for name in names}

    def name(self, original: str, after_title: bool) -> str:
        words = list(_WORD.finditer(original))

        def replace(match: re.Match[str]) -> str:
            word = match[0]
            if len(words) > 1 and _is_filler(word, is_last=match.end() == words[-1].end()):
                return word
            if not (after_title and len(words) == 1) and self._is_initials(word):
                return "".join(map(self.word, word))
            return self.word(word)

        return _WORD.sub(replace, original)

    def word(self, word: str) -> str:
        key = _key(word)
        letter = self._initials.get(key[:1]) or self._chooser.dice("initial", key[:1]).pick(INITIALS)
        if len(word) == 1:
            return in_case_of(word, letter)
        return in_case_of(word, self._chooser.choose("name", key, lambda dice: self._make(dice, key, letter)))

    def _make(self, dice: Dice, key: str, letter: str) -> str:
        kind = _kind_of(key, self._language)
        if kind is None and key in self._seen_as_given:
            kind = "female" if key.endswith(("a", "e", "i", "y")) else "male"
        # A letter has few given names, and a note may have used them up.
        if kind and dice.throws < _MOST_THROWS:
            return dice.pick(_beginning_with(letter, self._language, kind))
        return compound(dice, self._language, "surname_endings", letter)

    def _is_initials(self, word: str) -> bool:
        """AML is, but not LEE."""
        if not word.isupper() or len(word) > _MOST_INITIALS or key_of(word) in self._spelt_in_full:
            return False
        return not _kind_of(_key(word), self._language) and fold(word) not in word_set(
            "common", "short_names"
        )


def compound(dice: Dice, language: str, endings: str, letter: str = "") -> str:
    """Invented surnames and towns are many, and so are seldom another person's or another place's."""
    stem = dice.pick(_beginning_with(letter, language, "stems"))
    return stem + dice.pick(_fitting(stem, language, endings))


@cache
def _fitting(stem: str, language: str, endings: str) -> list[str]:
    return [e for e in word_list(language, endings) if e[0] != stem[-1] and e[:3] != stem[:3].lower()]


def _is_filler(word: str, is_last: bool) -> bool:
    """Le and Van are names too, unless in lower case, and Y is an initial."""
    if fold(word) in word_set("common", "titles"):
        return True
    is_particle = fold(word) in word_set("common", "particles")
    return is_particle and not is_last and (word.islower() or fold(word) in ("de", "del", "la", "los", "von"))


def _given_name(name: str, language: str) -> str:
    """The word in a given name's place, if there is one. Two words in Spanish may both be surnames."""
    before, comma, after = name.partition(",")
    words = _WORD.findall(after if comma else before)
    is_clear = len(words) >= (1 if comma else 3 if language in ("es", "ca") else 2)
    return _key(words[0]) if is_clear else ""


def _key(word: str) -> str:
    """Müller, Mueller and Muller are one name."""
    return _SPELT_OUT_UMLAUT.sub("", key_of(word))


def _kind_of(key: str, language: str) -> str | None:
    """The list that a given name's stand-in comes from. None for a surname or an unknown word."""
    if kind := _given_names(language).get(key):
        return kind
    return "female" if _FEMALE_ENDING.fullmatch(key) else "male" if _MALE_ENDING.fullmatch(key) else None


@cache
def _given_names(language: str) -> dict[str, str]:
    """The note's language has the last word: Joan is a woman in English and a man in Catalan."""
    files = [*LANGUAGES, "given", language]
    kinds = {
        _key(name): kind for file in files for kind in ("female", "male") for name in word_list(file, kind)
    }
    kinds |= {_key(name): "male" for name in word_list(language, "also_male")}
    return kinds | {_key(name): "male_or_surname" for name in word_list("given", "male_or_surname")}


@cache
def _beginning_with(letter: str, language: str, kind: str) -> tuple[str, ...]:
    return tuple(name for name in word_list(language, kind) if fold(name).startswith(letter))
