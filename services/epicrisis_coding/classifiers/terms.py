"""A text as hashes of its words, their stems, and pairs of stems. Bundles store these, so they are fixed."""

import re
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from epicrisis_coding.classifiers.classification import Floats
from epicrisis_shared.search.keys import WORD, word_key

_WORD = re.compile(WORD)
_STEM_LETTERS = 6
_STEM_SEED = 1
_PAIR_FACTOR = np.uint32(2654435761)


@dataclass(frozen=True)
class Terms:
    hashes: NDArray[np.uint32]
    """Distinct and sorted."""
    frequencies: Floats
    """1 + log(count)."""
    spans: NDArray[np.int64]
    """Where each first occurs."""


def find_terms(text: str) -> Terms:
    matches = list(_WORD.finditer(text))
    keys = [word_key(match[0]) for match in matches]
    spans = np.array([match.span() for match in matches], np.int64).reshape(-1, 2)
    words = np.array([crc32(key.encode()) for key in keys], np.uint32)
    stems = np.array([crc32(key[:_STEM_LETTERS].encode(), _STEM_SEED) for key in keys], np.uint32)
    # More than one character between two words is mostly the end of a phrase.
    joined = np.flatnonzero(spans[1:, 0] - spans[:-1, 1] <= 1)
    pairs = stems[joined] * _PAIR_FACTOR + stems[joined + 1]
    pair_spans = np.column_stack([spans[joined, 0], spans[joined + 1, 1]])
    hashes, firsts, counts = np.unique(
        np.concatenate([words, stems, pairs]), return_index=True, return_counts=True
    )
    frequencies = 1 + np.log(counts, dtype=np.float32)
    return Terms(hashes, frequencies, np.concatenate([spans, spans, pair_spans])[firsts])
