"""Finds the identifiers that `patterns` describes."""

import re
from collections.abc import Iterable, Iterator, Sequence

import regex

from epicrisis_deid import patterns
from epicrisis_deid.patterns.parts import Rule
from epicrisis_deid.union import Finding, Source
from epicrisis_shared.spans import Span

_FIRST_DIGIT = re.compile(r"[0-9][^\W_]*")


class _Rules:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = {f"rule{i}": rule for i, rule in enumerate(rules)}
        self._pattern = regex.compile("|".join(f"(?P<{k}>{rule.pattern})" for k, rule in self._rules.items()))

    def find(self, text: str, anchors: Iterable[int]) -> Iterator[Finding]:
        end = 0
        for anchor in anchors:
            if anchor >= end and (match := self._pattern.match(text, anchor)):
                start, end = match.span()
                groups = match.groupdict()
                rule = next(rule for name, rule in self._rules.items() if groups[name] is not None)
                if groups.get("whole"):
                    start, end = match.span("whole")
                elif groups["lead"]:
                    start = match.start("lead")
                yield Finding(
                    Span(start, end, rule.type), Source.PATTERN if rule.sure_of_type else Source.SHAPE
                )


class StructuredFinder:
    def __init__(self) -> None:
        self._at_digits = _Rules(patterns.AT_DIGITS)
        self._at_anchors = _Rules(patterns.AT_ANCHORS)
        self._anchors = re.compile("|".join(map(re.escape, patterns.ANCHORS)))

    def find(self, text: str) -> list[Finding]:
        """The spans may overlap."""
        # The one letter that grows in lower case would move every later anchor.
        lower = text.replace("İ", "I").lower()
        return [
            *self._at_digits.find(text, (match.start() for match in _FIRST_DIGIT.finditer(text))),
            *self._at_anchors.find(text, (match.start() for match in self._anchors.finditer(lower))),
        ]
