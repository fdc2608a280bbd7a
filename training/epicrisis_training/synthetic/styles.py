"""The same note as other people and systems would write it."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random
from unicodedata import normalize

from epicrisis_training.documents import OUTSIDE, Document, Piece

_SHORTHAND = {
    "patient": "pt", "with": "w/", "without": "w/o", "and": "+", "history": "hx", "daughter": "dtr",
    "follow-up": "f/u", "at": "@", "because": "bc", "appointment": "appt", "years": "yrs", "left": "L",
    "right": "R", "the": "", "a": "", "is": "", "was": "", "has": "", "her": "", "his": "", "on": "",
}  # fmt: skip


def restyle(document: Document, random: Random, strength: float = 1.0) -> Document:
    """`strength` scales how often each change is made."""

    def chance(probability: float) -> bool:
        return random.random() < probability * strength

    pieces = document.pieces()
    gap = random.choice(["\n", "  ", "\t"])
    layouts: list[tuple[float, Callable[[str], str]]] = [
        (0.12, lambda text: _telegraphic(text, random)),
        (0.06, lambda text: re.sub(r"[.,:;](?=\s)", "", text)),
        (0.08, lambda text: re.sub(r"\s*\n\s*", " ", text)),
        (0.08, lambda text: re.sub(r"(?<=[.:]) ", gap, text)),
        (0.03, lambda text: re.sub(r"(?<=[,:]) ", "", text)),
    ]
    for probability, change in layouts:
        if chance(probability):
            pieces = [Piece(change(piece.text)) if piece.type == OUTSIDE else piece for piece in pieces]
    if chance(0.06):
        pieces = [Piece(re.sub("[\u0300-\u036f]", "", normalize("NFD", text)), kind) for text, kind in pieces]
    if chance(0.3):
        recase = str.lower if random.random() < 0.65 else str.upper
        pieces = [Piece(recase(text), kind) for text, kind in pieces]
    elif chance(0.12):
        recase = random.choice([str.lower, str.upper])
        pieces = [
            Piece(recase(t) if kind != OUTSIDE and random.random() < 0.5 else t, kind) for t, kind in pieces
        ]
    document = Document.join(pieces, document.language)
    if chance(0.14):
        wrapped = re.sub(rf"(.{{{random.randint(25, 75)}}}\S*) ", "\\1\n", document.text)
        document = replace(document, text=wrapped)
    return document


def _telegraphic(text: str, random: Random) -> str:
    def shorten(match: re.Match[str]) -> str:
        short = _SHORTHAND.get(match[1].lower())
        return match[0] if short is None or random.random() < 0.25 else short + " " * bool(short)

    return re.sub(r"(?<!\S)([\w-]+) ", shorten, text)
