"""Type-ahead: the concepts whose names start like a query, or resemble it."""

import heapq
from collections.abc import Iterator
from itertools import islice

from epicrisis_concepts.terminology import Sense, Terminology
from epicrisis_shared.notes.note import Note
from epicrisis_shared.schemas.concepts import Suggestion
from epicrisis_shared.search.keys import key_of

_COMPLETIONS_READ, _COMPLETIONS_RATED = 20_000, 300
# A completion always outranks a name that is only similar.
_LEAST_FOR_COMPLETION, _LEAST_SIMILARITY = 0.8, 0.5
_MANY_NAMES, _BREADTH = 10, 3


def suggest(query: str, terminology: Terminology, count: int) -> list[Suggestion]:
    best: dict[int, tuple[float, str, Sense]] = {}
    note = Note(query, terminology.manifest.languages[0] if terminology.manifest.languages else "en")
    wordings = [query, note.wording(range(len(note.keys)))] if note.abbreviations else [query]
    candidates = (each for wording in wordings for each in _candidates(wording, terminology, count))
    for found in sorted(candidates, key=lambda each: (-each[0], each[1])):
        best.setdefault(found[2].concept, found)
    return [
        Suggestion(
            **sense._asdict(),
            terminology=terminology.name,
            matched=next(iter(terminology.spellings(sense.concept, key)), sense.name),
            score=round(score, 4),
        )
        for score, key, sense in islice(best.values(), count)
    ]


def _candidates(query: str, terminology: Terminology, count: int) -> Iterator[tuple[float, str, Sense]]:
    if (concept := terminology.ids.get(query.strip())) is not None:
        yield 1.0, "", terminology.describe(concept)
    if not (typed := key_of(query)):
        return
    keys = terminology.index.keys
    # "haem" only loses its British spelling once more letters follow.
    starts = {typed[:-1], key_of(f"{query.strip()}zz")[:-3]}
    completions = {key for start in starts for key in islice(keys.iterkeys(start), _COMPLETIONS_READ)}
    for key in heapq.nsmallest(_COMPLETIONS_RATED, completions, key=lambda key: (len(key), key)):
        for sense in terminology.senses(keys[key]):
            yield 1.0 if key == typed else _rate_completion(typed, key, sense, terminology), key, sense
    [neighbours] = terminology.index.neighbours([typed], terminology.embedder.embed([query]), 3 * count)
    for row, key, *measures in neighbours:
        if max(measures) >= _LEAST_SIMILARITY:
            yield from (
                (_LEAST_FOR_COMPLETION * max(measures), key, sense) for sense in terminology.senses(row)
            )


def _rate_completion(typed: str, key: str, sense: Sense, terminology: Terminology) -> float:
    """Short and preferred names first, and the common concepts: those with many names or descendants."""
    commonness = min(len(terminology.names(sense.concept)) / _MANY_NAMES, 1)
    is_preferred = key == key_of(sense.name) and not sense.spelling
    breadth = min(_BREADTH * (1 - float(terminology.information[sense.concept])), 1)
    merit = (2 * len(typed) / len(key) + is_preferred + commonness / 2 + breadth) / 4.5
    return _LEAST_FOR_COMPLETION + (1 - _LEAST_FOR_COMPLETION) * merit
