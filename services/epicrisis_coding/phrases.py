"""Phrases as hashes that ignore word order, gender and small words, and tables that look them up."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.search.keys import word_keys

Hashes = NDArray[np.uint64]

_LIGHT = word_keys("of the in with to due by for para de del el la los las en con al por un una")
_LONGEST_WHOLE_WORD = 4


@lru_cache(maxsize=65_536)
def word_hash(key: str) -> int:
    """0 for a word that carries no meaning. Bundles store these, so the function is fixed."""
    if key in _LIGHT or not key[0].isalnum():
        return 0
    word = f"{key[:-3]}e" if key.endswith("sis ") else key.rstrip()  # As its plural is.
    return _hash(word[:-1] if len(word) > _LONGEST_WHOLE_WORD and word[-1] in "aeo" else word)


def language_hash(language: str) -> int:
    return _hash(f"<{language}>")


def phrase_hash(keys: Iterable[str], language: str) -> int:
    """A sum, so that the hashes of all the stretches of a note follow from one running total."""
    return sum(map(word_hash, keys), language_hash(language))


def _hash(text: str) -> int:
    # A running total may wrap around, but a phrase's own sum must fit in 64 bits.
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=6).digest())


class PhraseTable:
    """For a phrase and a code, a row of counts."""

    def __init__(self, hashes: Hashes, codes: NDArray[np.bytes_], counts: NDArray[np.uint16]) -> None:
        self.hashes, self.codes, self.counts = hashes, codes, counts

    @classmethod
    def build(cls, rows: Mapping[tuple[int, str], Sequence[int]]) -> Self:
        pairs = sorted(rows)
        hashes, codes = zip(*pairs, strict=True)
        counts = np.array([rows[pair] for pair in pairs]).clip(max=np.iinfo(np.uint16).max)
        return cls(np.array(hashes, np.uint64), np.array(codes, np.bytes_), counts.astype(np.uint16))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, hashes=self.hashes, codes=self.codes, counts=self.counts)

    def find(self, hashes: Hashes | Sequence[int]) -> Iterator[tuple[int, str, list[int]]]:
        """For each row that has one of the hashes: that hash's place, the code and the counts."""
        hashes = np.asarray(hashes, np.uint64)
        firsts = self.hashes.searchsorted(hashes)
        places = np.flatnonzero(self.hashes.take(firsts, mode="clip") == hashes)
        lasts = self.hashes.searchsorted(hashes[places], "right")
        for place, first, last in zip(places.tolist(), firsts[places].tolist(), lasts.tolist(), strict=True):
            for code, counts in zip(
                self.codes[first:last].tolist(), self.counts[first:last].tolist(), strict=True
            ):
                yield place, code.decode(), counts
