"""The form in which names and text are compared. Indexes store it, so it changes only with their format."""

import re
import unicodedata
from functools import lru_cache

WORD = r"[^\W_]+(?:'[sS]\b)?"

_WORD = re.compile(WORD)
_ACCENT = re.compile("[\u0300-\u036f]")
_PLURAL = re.compile(r"(?<=ss|sh)es$|(?<=x)es$|(?<=ion)es$|(?<=...)(?<![sui])s$")
_BRITISH = re.compile(r"[ao](?=e..)|(?<=...o)u(?=r$)")


def key_of(name: str) -> str:
    """Each word is followed by a space, so that a key which starts a text ends where a word does."""
    return "".join(map(word_key, _WORD.findall(name)))


def word_keys(words: str) -> frozenset[str]:
    return frozenset(map(word_key, words.split()))


@lru_cache(maxsize=65_536)
def word_key(word: str) -> str:
    """Without case, accents, possessive, plural or British spelling."""
    key = word.casefold().removesuffix("'s")
    if not key.isascii():
        key = _ACCENT.sub("", unicodedata.normalize("NFD", key))
    key = key[:-3] + "y" if len(key) > 5 and key.endswith("ies") else _PLURAL.sub("", key)
    return (_BRITISH.sub("", key) if len(key) > 4 else key) + " "
