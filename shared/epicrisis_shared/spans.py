"""Labelled stretches of text."""

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets count code points, end exclusive."""

    start: int
    end: int
    type: str
    score: float = 1.0
