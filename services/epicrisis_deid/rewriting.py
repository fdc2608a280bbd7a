"""Rewrites the text as sent, once, from spans of its normalised copy."""

import re
from collections.abc import Sequence

from epicrisis_shared.spans import Span
from epicrisis_shared.text import NormalizedText

_NOT_LINE_BREAK = re.compile("[^\n\r\v\f\x85\u2028\u2029]")


def in_original(note: NormalizedText, spans: Sequence[Span]) -> list[Span]:
    """Where two spans share one original character, such as a ligature, the first takes it."""
    located, position = [], 0
    for span in spans:
        start, end = note.to_original(span.start, span.end)
        located.append(Span(max(start, position), end, span.type, span.score))
        position = end
    return located


def tag(span: Span) -> str:
    return f"[{span.type}]"


def mask(text: str, span: Span) -> str:
    return _NOT_LINE_BREAK.sub("*", text[span.start : span.end])


def rewrite(text: str, spans: Sequence[Span], replacements: Sequence[str]) -> str:
    pieces, position = [], 0
    for span, replacement in zip(spans, replacements, strict=True):
        if span.start < span.end:
            pieces += [text[position : span.start], replacement]
            position = span.end
    return "".join([*pieces, text[position:]])
