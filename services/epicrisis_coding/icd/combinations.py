"""Codes that stand for two conditions at once. The guidelines presume a link wherever a title says "with"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from epicrisis_coding.icd.marks import SIDES, SOFT, Marks, title_marks
from epicrisis_coding.icd.names import Names
from epicrisis_coding.icd.tabular import Codes, references
from epicrisis_coding.phrases import phrase_hash
from epicrisis_shared.search.keys import word_keys

# As in "any condition in N18 and N26 due to hypertension", and "any condition in I11.- with any in I12.-".
_INCLUDES = re.compile(r"any condition in (.+?) (?:due to (\D+)|with any condition in (.+))")


class Combination(NamedTuple):
    code: str
    parts: Sequence[str]
    """The first is the underlying disease."""


class _Inclusion(NamedTuple):
    category: str
    cause: str
    groups: list[list[Codes]]
    """A condition from each must be present."""


class Combiner:
    def __init__(self, names: Names) -> None:
        self._tabular, self._specifier = names.tabular, names.specifier
        self._inclusions = _read_inclusions(names)
        self._joined, self._requesting = names.specifier.joined, cache(self._read_requesting)

    def combine(self, present: Mapping[str, Marks]) -> Iterator[Combination]:
        """`present` has the words that named each of the patient's conditions."""
        yield from self._by_inclusion(present)
        for code in present:
            if self._joined(code[:3]):
                yield from self._by_title(code, present)

    def needs(self, combination: str, part: str) -> bool:
        """Whether the list asks for the part's own code as well."""
        tabular = self._tabular
        kinds = ("useAdditionalCode", "codeAlso", "codeFirst")
        asked = [codes for kind in kinds for codes in tabular.references(combination, kind)]
        return combination[:3] != part[:3] and (
            [] in tabular.requests(combination)
            or any(codes.holds(part) for codes in asked)
            or any(codes.holds(combination) for codes in tabular.references(part, "codeFirst"))
        )

    def _by_title(self, code: str, present: Mapping[str, Marks]) -> Iterator[Combination]:
        tabular, specifier = self._tabular, self._specifier
        # Diabetes with one complication may have another too.
        head, is_joined, _ = tabular.title(code).partition(" with ")
        root = specifier.specify(code[:3], title_marks(head)[1]) if is_joined else code
        for other, wording in present.items():
            if other != code and (
                found := self._by_request(root, other) or self._by_words(root, other, wording)
            ):
                yield Combination(found, (code, other))

    def _by_words(self, root: str, other: str, wording: Marks) -> str | None:
        """The code beside the root whose title says all that the other condition's words or title do."""
        specifier = self._specifier
        for marks in (wording, specifier.details(other), specifier.details(other[:3])):
            core = marks - SIDES - SOFT
            if core <= specifier.vocabulary(root[:3]) and not core.isdisjoint(self._joined(root[:3])):
                found = specifier.specify(root, marks | (wording & SIDES))
                titles = (title for title in self._tabular.titles(found) if " with " in title)
                if found != root and any(core <= title_marks(title)[1] for title in titles):
                    return found
        return None

    def _by_request(self, root: str, other: str) -> str | None:
        """The code for a diabetic foot ulcer asks for that of the site, so it is for a heel ulcer too."""
        details = self._specifier.details
        for code, requested in self._requesting(root[:3]):
            if (
                any(codes.holds(other) for codes in requested)
                and details(root) < details(code)
                and not (details(code) - details(root)).isdisjoint(details(other))
            ):
                return code
        return None

    def _read_requesting(self, category: str) -> list[tuple[str, list[Codes]]]:
        tabular = self._tabular
        joined = (
            code
            for code in tabular.below(category)
            if tabular.is_billable(code) and " with " in tabular.title(code)
        )
        return [(code, requested) for code in joined for requested in tabular.requests(code)]

    def _by_inclusion(self, present: Mapping[str, Marks]) -> Iterator[Combination]:
        """Only the widest that fits: hypertension with both heart and kidney disease has one code."""
        for category, cause, groups in self._inclusions:
            rivals = [each for each in self._inclusions if each.cause == cause]
            causes = [code for code in present if code[:3] in (cause, *(each.category for each in rivals))]
            members = [
                [code for code in present if any(codes.holds(code) for codes in group)]
                or [
                    code
                    for code in causes
                    if any(each.category == code[:3] and group in each.groups for each in rivals)
                ]
                for group in groups
            ]
            if causes and all(members):
                parts = [code for each in members for code in each]
                yield Combination(self._fit(category, parts), list(dict.fromkeys([*causes, *parts])))
                return

    def _fit(self, category: str, parts: Sequence[str]) -> str:
        """Each code says which additional codes go with it, and so which conditions it is for."""
        tabular = self._tabular
        implied = [
            codes.first
            for part in parts
            for codes in tabular.references(part, "useAdditionalCode")[:1]
            if part[:2] == category[:2]
        ]

        def misfit(code: str) -> tuple[int, int]:
            notes = tabular.requests(code)
            met = [any(codes.holds(part) for codes in note for part in (*parts, *implied)) for note in notes]
            return met.count(False), -met.count(True)

        return min(filter(tabular.is_billable, tabular.below(category)), key=misfit)


def _read_inclusions(names: Names) -> list[_Inclusion]:
    """The widest first."""
    found: dict[str, _Inclusion] = {}
    for category in (code for code in names.tabular.codes() if "." not in code):
        for note in names.tabular[category].notes.get("includes", ()):
            if not (match := _INCLUDES.fullmatch(note)):
                continue
            if match[2]:
                for _, cause, _ in names.phrases.find([phrase_hash(word_keys(match[2]), "en")]):
                    found.setdefault(category, _Inclusion(category, cause[:3], [references(match[1])]))
            elif all(parts := [found.get(references(each)[0].first) for each in (match[1], match[3])]):
                first, second = filter(None, parts)
                found[category] = _Inclusion(category, first.cause, first.groups + second.groups)
    return sorted(found.values(), key=lambda each: -len(each.groups))
