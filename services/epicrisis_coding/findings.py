"""Which of the overlapping candidates is the reading of some words, and what the note asserts of it."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from epicrisis_coding.candidates import Candidate
from epicrisis_coding.reading import Reading
from epicrisis_shared.notes.boundaries import CONJUNCTIONS
from epicrisis_shared.notes.context import Flags, find_flags, is_heading

_LEAST_CHANCE = 0.04
# The ranker learned from coders who pass over much, so a code's very name needs little of it.
_SURE_NAME, _SURE_WORD, _SURE_NAME_APART, _SURE_LIKENESS, _SURE_OTHERWISE = 0.01, 0.08, 0.15, 0.4, 0.95
_WORTH_OF_WHOLE, _POWER_OF_LENGTH = 1.6, 3.5


class Finding(NamedTuple):
    candidate: Candidate
    flags: Flags


def is_sure(candidate: Candidate) -> bool:
    if not candidate.is_name:
        return candidate.chance >= (_SURE_LIKENESS if candidate.is_alike else _SURE_OTHERWISE)
    if len(candidate.parts) > 1 and not candidate.is_close:
        return candidate.chance >= _SURE_NAME_APART
    return candidate.chance >= (_SURE_NAME if candidate.words > 1 else _SURE_WORD)


def choose_findings(candidates: Iterable[Candidate], reading: Reading) -> list[Finding]:
    ranked = sorted(
        (each for each in candidates if each.chance >= _LEAST_CHANCE or is_sure(each)),
        key=_merit,
        reverse=True,
    )
    flagged = _flag(_take(ranked, reading), reading)
    # In "asthma, possible exacerbation" the doubt is about one part, so the parts are no phrase.
    if torn := {frozenset(each.parts) for each, flags in flagged if len(set(flags)) > 1}:
        flagged = _flag(
            _take([each for each in ranked if frozenset(each.parts) not in torn], reading), reading
        )
    note = reading.note
    return [
        Finding(each, Flags._make(map(any, zip(*flags, strict=True))))
        for each, flags in flagged
        if not is_heading(note.text, note.span(each.parts[0]), note.language)
    ]


def _take(ranked: Iterable[Candidate], reading: Reading) -> list[Candidate]:
    """The best take their words first. The items of a list may share a part: "liver and bone metastases"."""
    taken: set[int] = set()
    shared: set[int] = set()
    chosen = []
    for each in ranked:
        words = set(chain(*each.parts))
        between = reading.note.keys[
            min(part.stop for part in each.parts) : max(part.start for part in each.parts)
        ]
        is_item = not CONJUNCTIONS.isdisjoint(between)
        is_last_item = each.is_name and words & taken <= shared and not words <= taken
        if taken.isdisjoint(words) or is_last_item or (is_item and any(map(taken.isdisjoint, each.parts))):
            taken |= words
            shared |= words if is_item else set()
            chosen.append(each)
    return chosen


def _flag(chosen: Sequence[Candidate], reading: Reading) -> list[tuple[Candidate, list[Flags]]]:
    """With the flags of each part."""
    spans = reading.spans([words for each in chosen for words in each.parts])
    flags = dict(zip(spans, find_flags(reading.note.text, spans, reading.language) or (), strict=True))
    return [(each, [flags[span] for span in reading.spans(each.parts)]) for each in chosen]


def _merit(candidate: Candidate) -> tuple[bool, float]:
    """In "chronic hepatitis C", hepatitis C is likely too, but the longer name is the better reading."""
    worth = (
        candidate.words**_POWER_OF_LENGTH * (_WORTH_OF_WHOLE if len(candidate.parts) == 1 else 1)
        if candidate.is_name
        else 1
    )
    return is_sure(candidate), candidate.chance * worth
