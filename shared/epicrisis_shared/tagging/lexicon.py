"""Which word lists (given names, places, ordinary words) hold a word. Only hashes are kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.tagging.words import split_words

LISTS = 8


@dataclass(frozen=True)
class Lexicon:
    hashes: NDArray[np.uint32]
    flags: NDArray[np.uint8]
    """One bit a list."""

    @classmethod
    def build(cls, lists: Sequence[Iterable[str]] = ()) -> Self:
        members = [split_words("\n".join(entries)).hashes for entries in lists]
        # The largest hash closes the table, so that every search lands inside it.
        hashes = np.unique(np.concatenate([*members, np.array([2**32 - 1], np.uint32)]))
        flags = np.zeros(len(hashes), np.uint8)
        for bit, member in enumerate(members):
            flags[np.searchsorted(hashes, member)] |= 1 << bit
        return cls(hashes, flags)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(arrays["hashes"], arrays["flags"])

    def save(self, path: Path) -> None:
        np.savez_compressed(path, hashes=self.hashes, flags=self.flags)

    def look_up(self, hashes: NDArray[np.uint32]) -> NDArray[np.uint8]:
        places = np.searchsorted(self.hashes, hashes)
        return np.where(self.hashes[places] == hashes, self.flags[places], 0)
