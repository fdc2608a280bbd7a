"""Words, and the cues about them that subword tokenizers drop: case, spacing and line breaks."""

import re
from dataclasses import dataclass
from functools import cache
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

SHAPES = 16
GAPS = 5

_SPACE, _OTHER, _DIGIT, _LOWER, _UPPER = range(5)
# Scripts written without spaces, where each character is a word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\u9fff]")
_PLANE = 0x10000


@dataclass(frozen=True)
class Words:
    """A word is a run of letters, a run of digits, or any other visible character."""

    starts: Ints
    ends: Ints
    shapes: Ints
    gaps: Ints
    """What stands before each word: nothing, a space, more space, a line break, or a blank line."""
    hashes: NDArray[np.uint32]
    """Of the word without its case and accents. Bundles store these, so the function is fixed."""


def split_words(text: str) -> Words:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    class_table, fold_table = _character_tables()
    index = np.minimum(codes, _PLANE - 1)
    classes = class_table[index]
    runs = np.minimum(classes, _LOWER)
    # A capital after a small letter starts a word too: exports glue fields together ("SmithDOB").
    glued = (classes[1:] == _UPPER) & (classes[:-1] == _LOWER)
    breaks = np.ones(len(codes) + 1, bool)
    breaks[1:-1] = (runs[1:] != runs[:-1]) | (runs[1:] == _OTHER) | glued
    edges = np.flatnonzero(breaks)
    visible = classes[edges[:-1]] != _SPACE
    starts, ends = edges[:-1][visible], edges[1:][visible]

    def count(marks: NDArray[np.generic], first: Ints, last: Ints) -> Ints:
        totals = np.concatenate([[0], np.cumsum(marks, dtype=np.int64)])
        return np.asarray(totals[last] - totals[first])

    lengths, initial = ends - starts, classes[starts]
    capitals = count(classes == _UPPER, starts, ends)
    shapes = np.select(
        [initial == _OTHER, initial == _DIGIT, capitals == 0, capitals == lengths, capitals == 1],
        [1, 1 + np.minimum(lengths, 7), 9, 9 + np.minimum(lengths, 4), 14],
        15,
    )

    previous = np.concatenate([[0], ends])[:-1]
    lines = count(codes == ord("\n"), previous, starts)
    spaces = starts - previous + count(codes == ord("\t"), previous, starts)
    gaps = np.where(lines > 0, 2 + np.minimum(lines, 2), np.minimum(spaces, 2))

    places = np.arange(len(codes)) - np.repeat(edges[:-1], np.diff(edges))
    weights = np.cumprod(np.full(64, 0x01000193, np.uint32), dtype=np.uint32)[places % 64]
    hashes = count(fold_table[index] * weights, starts, ends).astype(np.uint32)
    return Words(starts, ends, shapes, gaps, hashes)


@cache
def _character_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    characters = [chr(code) for code in range(_PLANE)]
    folded = [ord(normalize("NFD", c.lower())[0]) if c.lower() != c.upper() else ord(c) for c in characters]
    return np.array([_class_of(c) for c in characters], np.uint8), np.array(folded, np.uint32)


def _class_of(character: str) -> int:
    if character.isspace():
        return _SPACE
    if character.isdecimal():
        return _DIGIT
    if not character.isalpha() or _UNSPACED.match(character):
        return _OTHER
    return _UPPER if character.isupper() else _LOWER
