"""Puts right the edges of the model's spans, without uncovering a letter or a digit."""

import re

from epicrisis_shared.spans import Span

_REACH = 32
_LOGIN_START = re.compile(r"\b[a-z\d]+_\Z")
_LOGIN_END = re.compile(r"(?:_[a-z]{1,20})?_?\d{0,6}\b")
# A full stop after one or two letters is more often an abbreviation's.
_TRAILING_MARK = re.compile(r"(?<=\w)[,;:]\Z|(?<=\w{3})\.\Z")


def with_right_edges(text: str, span: Span) -> Span:
    start, end = span.start, span.end
    if mark := _TRAILING_MARK.search(text, max(start, end - _REACH), end):
        end = mark.start()
    # The model labels letters and digits apart, and must not leave the `rx_` or the `2` of `rx_jdoe2`.
    if span.type == "NAME" and text[start:end].islower():
        if before := _LOGIN_START.search(text, max(start - _REACH, 0), start):
            start = before.start()
        if after := _LOGIN_END.match(text, end):
            end = after.end()
    return span._replace(start=start, end=end)
