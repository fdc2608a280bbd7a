"""Joins what the detectors found into disjoint spans, without uncovering a character."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from epicrisis_shared.spans import Span


class Source(IntEnum):
    """In rising order of say in a span's type."""

    REPEAT = 0
    KNOWN = 1
    SHAPE = 2
    MODEL = 3
    PATTERN = 4


class Finding(NamedTuple):
    span: Span
    source: Source


@dataclass
class Union:
    """Findings that overlap, and the span that covers them."""

    span: Span
    findings: list[Finding]


def unite(text: str, findings: Iterable[Finding]) -> list[Union]:
    """Spans that only touch stay apart, except for the parts of one name."""
    groups: list[list[Finding]] = []
    end, ends_in_name = 0, False
    for finding in sorted(findings, key=lambda f: (f.span.start, -f.span.end, -f.source)):
        span = finding.span
        continues_name = ends_in_name and span.type == "NAME" and span.start == end + 1 and text[end] in " -'"
        if span.start >= end and not continues_name:
            groups.append([])
        groups[-1].append(finding)
        if span.end > end:
            end, ends_in_name = span.end, span.type == "NAME"
    return [Union(_cover(group), group) for group in groups]


def _cover(findings: list[Finding]) -> Span:
    spans = [finding.span for finding in findings]
    longest = max(findings, key=lambda finding: (finding.span.end - finding.span.start, finding.source))
    return Span(spans[0].start, max(s.end for s in spans), longest.span.type, max(s.score for s in spans))
