"""Labelled text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import NamedTuple, Self

from epicrisis_shared.spans import Span
from epicrisis_shared.text import normalize

OUTSIDE = "O"
UNKNOWN = "?"
"""The type of a span that may or may not be an entity. Training neither rewards nor punishes tags on it."""


class Piece(NamedTuple):
    """A stretch of a document, in the form that is easy to rewrite."""

    text: str
    type: str = OUTSIDE


class Link(NamedTuple):
    """A mention and the concepts that it names: several for "breast and ovarian cancer"."""

    start: int
    end: int
    text: str
    """As written, or one part of a composite mention where the corpus spells the parts out."""
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Document:
    text: str = field(repr=False)
    spans: tuple[Span, ...] = ()
    language: str | None = None
    links: tuple[Link, ...] = field(default=(), repr=False, compare=False)
    unlabelled: tuple[str, ...] = ()
    """Types that it may hold and does not label."""

    @classmethod
    def join(cls, pieces: Iterable[Piece], language: str | None = None) -> Self:
        texts, spans, start = [], [], 0
        for text, kind in pieces:
            if text and kind != OUTSIDE:
                spans.append(Span(start, start + len(text), kind))
            texts.append(text)
            start += len(text)
        return cls("".join(texts), tuple(spans), language)

    def pieces(self) -> list[Piece]:
        """Where spans overlap, the earlier and then the longer keeps the shared part."""
        pieces, done = [], 0
        for start, end, kind, _ in sorted(self.spans, key=lambda span: (span.start, -span.end)):
            if end > done:
                start = max(start, done)
                pieces += [Piece(self.text[done:start]), Piece(self.text[start:end], kind)]
                done = end
        return [*pieces, Piece(self.text[done:])]

    def relabelled(self, label_map: Mapping[str, str]) -> Self:
        mapped = (span._replace(type=map_label(span.type, label_map)) for span in self.spans)
        return replace(self, spans=tuple(span for span in mapped if span.type != OUTSIDE))

    def normalized(self) -> Self:
        """As detectors see it when serving."""
        copy = normalize(self.text)
        moved = (Span(*copy.from_original(span.start, span.end), span.type) for span in self.spans)
        spans = tuple(span for span in moved if span.start < span.end)
        links = tuple(
            Link(*copy.from_original(start, end), text, ids) for start, end, text, ids in self.links
        )
        return replace(self, text=copy.text, spans=spans, links=links)


def map_label(label: str, label_map: Mapping[str, str]) -> str:
    """The first key that matches decides, and keys may hold `*`. A label that matches none stays."""
    return next((target for key, target in label_map.items() if fnmatchcase(label, key)), label)
