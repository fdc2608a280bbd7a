"""The stand-ins of one note."""

import re
from collections.abc import Sequence
from datetime import date

from epicrisis_deid.dates import in_case_of
from epicrisis_deid.names import follows_title
from epicrisis_deid.surrogates.chance import Chooser
from epicrisis_deid.surrogates.codes import Codes
from epicrisis_deid.surrogates.lists import LANGUAGES, word_list, word_set
from epicrisis_deid.surrogates.people import People
from epicrisis_deid.surrogates.places import Places
from epicrisis_deid.surrogates.timeline import Timeline
from epicrisis_deid.terms import fold, key_of, words_of
from epicrisis_shared.spans import Span

_LONGEST = 300
_SHORTEST_TELLING = 3
_GENERIC = ["titles", "particles", "place_kinds", "place_links", "reserved"]
_MONTH_FIRST_REGIONS = {"", "us", "ca", "ph", "pr"}
_LANGUAGE_TAG = re.compile(r"([a-z]*)(?:[-_][a-z]{4}\b)?(?:[-_]([a-z]{2}|\d{3})\b)?")


def stand_ins(
    text: str,
    spans: Sequence[Span],
    *,
    language: str,
    secret: bytes | None,
    patient_id: str | None,
    today: date | None = None,
) -> list[str | None]:
    """A stand-in for each of the disjoint spans of a normalised text, or None where it should be tagged."""
    usable = [span for span in spans if span.end - span.start <= _LONGEST]
    originals = {text[span.start : span.end] for span in usable}
    chooser = Chooser(secret, patient_id, originals.union(*map(words_of, originals)))
    note = _Note(text, usable, language, chooser, today or date.today())
    return [note.stand_in(span) if span.end - span.start <= _LONGEST else None for span in spans]


class _Note:
    def __init__(self, text: str, spans: Sequence[Span], tag: str, chooser: Chooser, today: date) -> None:
        parts = _LANGUAGE_TAG.match(tag.strip().lower())
        language, region = parts.groups("") if parts else ("", "")
        day_first = language != "en" or region not in _MONTH_FIRST_REGIONS
        self._text = text
        self._chooser = chooser
        self._language = language = language if language in LANGUAGES else "en"
        self._timeline = Timeline(text, spans, chooser, language, day_first, today)
        self._people = People(chooser, language, {text[s.start : s.end] for s in spans if s.type == "NAME"})
        self._codes = Codes(chooser, language, self._people)
        self._places = Places(chooser, language, self._codes)
        self._made: dict[tuple[str, str, bool], str | None] = {}

    def stand_in(self, span: Span) -> str | None:
        original = self._text[span.start : span.end]
        if span.type in ("DATE", "AGE"):
            new = self._timeline.shifted(span) if span.type == "DATE" else self._timeline.other_age(original)
            return new if new and key_of(new) != key_of(original) else None
        case = span.type, original, span.type == "NAME" and follows_title(self._text, span)
        if case not in self._made:
            new = self._make(*case)
            self._made[case] = new if new and not _gives_away(original, new) else None
        return self._made[case]

    def _make(self, type_: str, original: str, after_title: bool) -> str | None:
        match type_:
            case "NAME" if "@" not in original:
                return self._codes.new_digits(self._people.name(original, after_title))
            case "NAME" | "ID":
                return self._codes.identifier(original)
            case "CONTACT":
                return self._codes.contact(original)
            case "LOCATION":
                return self._places.place(original)
            case "PROFESSION":
                return self._occupation(original)
            case _:
                return None

    def _occupation(self, original: str) -> str:
        """The lists suit either sex, except in German. English keeps "a" or "an" right."""
        key, jobs = key_of(original), word_list(self._language, "jobs")
        if self._language == "en":
            jobs = tuple(job for job in jobs if (job[0] in "aeio") == key.startswith(tuple("aeio")))
        elif self._language == "de" and key.endswith("in"):
            jobs = tuple(f"{job}in" for job in jobs)
        words = _telling_words(original)
        jobs = tuple(job for job in jobs if words.isdisjoint(job.lower().split())) or jobs
        return in_case_of(original, self._chooser.choose("job", key, lambda dice: dice.pick(jobs)))


def _gives_away(original: str, new: str) -> bool:
    return key_of(new) == key_of(original) or not _telling_words(original).isdisjoint(_telling_words(new))


def _telling_words(text: str) -> set[str]:
    words = {fold(word) for word in words_of(text) if len(word) >= _SHORTEST_TELLING}
    return words.difference(*(words & word_set("common", name) for name in _GENERIC))
