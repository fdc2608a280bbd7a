"""What is known about a word apart from its context. Only the words' hashes are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.tagging.words import split_words

LISTS = 16


@dataclass(frozen=True)
class Lexicon:
    hashes: NDArray[np.uint32]
    columns: NDArray[np.uint16]
    """The first has a bit for each word list that holds the word. Others hold clusters, or 0 for none."""

    @classmethod
    def build(cls, lists: Sequence[Sequence[str]] = (), clusterings: Sequence[dict[str, int]] = ()) -> Self:
        """A clustering's keys are single words. Of those that differ in case or accents, the first counts."""
        members = [split_words("\n".join(entries)).hashes for entries in (*lists, *clusterings)]
        # The largest hash closes the table, so that every search lands inside it.
        hashes = np.unique(np.concatenate([*members, np.array([2**32 - 1], np.uint32)]))
        columns = np.zeros((1 + len(clusterings), len(hashes)), np.uint16)
        for bit, member in enumerate(members[: len(lists)]):
            columns[0, hashes.searchsorted(member)] |= 1 << bit
        for column, member, clusters in zip(columns[1:], members[len(lists) :], clusterings, strict=True):
            distinct, firsts = np.unique(member, return_index=True)
            column[hashes.searchsorted(distinct)] = np.array(list(clusters.values()))[firsts]
        return cls(hashes, columns)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(arrays["steps"].cumsum(dtype=np.uint32), arrays["columns"])

    def save(self, path: Path) -> None:
        # The steps between sorted hashes compress far better than the hashes.
        np.savez_compressed(path, steps=np.diff(self.hashes, prepend=np.uint32(0)), columns=self.columns)

    def look_up(self, hashes: NDArray[np.uint32]) -> NDArray[np.uint16]:
        """A row for each hash."""
        places = self.hashes.searchsorted(hashes)
        return np.where(self.hashes[places] == hashes, self.columns[:, places], 0).T
