"""Moves all of a note's dates back by one number of days, and its ages by a little."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from epicrisis_deid.ages import FIRST_HIDDEN_AGE, age_in_years, ordinal_suffix, read_tokens
from epicrisis_deid.dates import WrittenDate, in_case_of, read_date
from epicrisis_deid.surrogates.chance import Chooser
from epicrisis_shared.spans import Span

# Over a year, far from whole years and never whole weeks: a lone year, season, month or weekday changes too.
SHIFTS = [days for days in range(366, 4 * 365) if 50 <= days % 365 <= 315 and days % 7]

_LONGEST_DATE = 80
_ADULT = 20
_YEARS_AHEAD = 2
# For a note that names no year. No 29 February lies within a shift of the first, as 2100 has none.
_COMMON_YEAR, _LEAP_YEAR = date(2103, 7, 1), date(2104, 3, 1)
_REACH = 32
_BIRTH_BEFORE = re.compile(
    r"\b(?:born|birth|d\.?o\.?b\b|yob|naci[dmoó]|nasc|naix|geb\b|gebor|geburt|jahrgang|f\.? ?nac|fn\b)\D*\Z"
    r"|(?:, |\w |\()\* ?\Z",  # German writes Anna Roth, *3.4.31.
    re.I,
)
_RANGE_JOINT = re.compile(r"( ?- ?| (?:to|through|until|and|al?|y|i|bis|und) )", re.I)
_SINGULAR_UNIT = re.compile(
    r" (?:(year|month|week|day|año|any|día|semana|hora)|(mes)|(jahr|monat|tag))\b", re.I
)
_ORDINAL_SUFFIX = re.compile(r"(?:st|nd|rd|th)\b", re.I)
_DECADE_SUFFIX = re.compile(r"'?s\b|er\b", re.I)
_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties"]
_DECADE = re.compile("|".join(_DECADES), re.I)


class Timeline:
    def __init__(
        self, text: str, spans: Sequence[Span], chooser: Chooser, language: str, day_first: bool, today: date
    ) -> None:
        self._text, self._language, self._today = text, language, today
        self._days = chooser.dice("date shift").pick(SHIFTS)
        self._age_step = chooser.dice("age shift").pick([-2, -1, 1, 2])
        self._read_as = cache(lambda written, day_first: read_date(written, language, day_first))
        self.other_age = cache(self._other_age)

        dates = [span for span in spans if span.type == "DATE" and span.end - span.start <= _LONGEST_DATE]
        votes = sum(map(self._vote_for_day_first, {text[span.start : span.end] for span in dates}))
        self._day_first = votes > 0 if votes else day_first
        ages = [age_in_years(age) or 0 for age in {text[s.start : s.end] for s in spans if s.type == "AGE"}]
        self._about_child = any(0 < age < _ADULT for age in ages) and max(ages) < FIRST_HIDDEN_AGE
        self._reference = self._find_reference(dates)
        self._last_seen = self._reference

    def shifted(self, span: Span) -> str | None:
        """Call it in the order of the text: a lone day belongs to the month named last."""
        original, is_birth = self._text[span.start : span.end], self._is_birth(span)
        if len(original) > _LONGEST_DATE:
            return None
        if written := self._read(original):
            return self._shift(written, is_birth)
        pieces = _RANGE_JOINT.split(original)
        ends = [end for piece in pieces[::2] if (end := self._read(piece))]
        if len(pieces) != 3 or len(ends) != 2 or not _are_alike(*ends):
            return None
        first, last = (self._shift(end, is_birth) for end in ends)
        return first + pieces[1] + last if first and last else None

    def _read(self, text: str) -> WrittenDate | None:
        return self._read_as(text, self._day_first)

    def _vote_for_day_first(self, text: str) -> int:
        """Only a date that reads the same under both orders is evidence."""
        one, other = self._read_as(text, True), self._read_as(text, False)
        if not one or not other or one.fields != other.fields or not {"day", "month"} <= one.fields.keys():
            return 0
        day, month, year = one.fields["day"], one.fields["month"], one.fields.get("year")
        if month.names or (year and year.token.start < month.token.start):
            return 0
        return 1 if day.token.start < month.token.start else -1

    def _find_reference(self, dates: Sequence[Span]) -> date:
        """The day that dates without a year are taken to lie near: the note's latest, births aside."""
        days, fallback = [], _COMMON_YEAR
        for span in dates:
            if (written := self._read(self._text[span.start : span.end])) and not self._is_birth(span):
                if written.get("month") and (year := self._year(written, is_birth=False)):
                    days.append(date(year, written.get("month") or 1, 1))
                elif (written.get("month"), written.get("day")) == (2, 29):
                    fallback = _LEAP_YEAR
        return max(days, default=fallback)

    def _is_birth(self, span: Span) -> bool:
        return _BIRTH_BEFORE.search(self._text, max(span.start - _REACH, 0), span.start) is not None

    def _year(self, written: WrittenDate, is_birth: bool) -> int | None:
        year = written.get("year")
        if year is None or year >= 100:
            return year
        latest = self._today.year + (0 if is_birth else _YEARS_AHEAD)
        year = latest - (latest - year) % 100
        may_be_centenarian = is_birth and latest - year < _ADULT and not self._about_child
        return year - 100 if may_be_centenarian else year

    def _shift(self, written: WrittenDate, is_birth: bool) -> str | None:
        year, month, day = self._year(written, is_birth), written.get("month"), written.get("day")
        today = self._today
        if year and (year + FIRST_HIDDEN_AGE, month or 1, day or 1) <= (today.year, today.month, today.day):
            return None
        if season := written.get("season"):
            month = 3 * season - 2
        if day and not month:
            year, month = self._last_seen.year, self._last_seen.month
        # A year or a month moves as its middle does.
        meant = self._complete(year, month or 7, day or (15 if month else 1))
        if meant is None:
            return None
        if written.get("month") and not is_birth:
            self._last_seen = meant
        weekday = ((written.get("weekday") or 1) - 1 - self._days) % 7 + 1
        return written.rewrite(meant - timedelta(self._days), weekday)

    def _complete(self, year: int | None, month: int, day: int) -> date | None:
        near, days = self._reference, []
        for candidate in [year] if year else range(near.year - 1, near.year + 2):
            with suppress(ValueError):
                days.append(date(candidate, month, day))
        return min(days, key=lambda candidate: abs(candidate - near), default=None)

    def _other_age(self, original: str) -> str | None:
        years = age_in_years(original)
        if years is None or years >= FIRST_HIDDEN_AGE:
            return None
        text = _DECADE.sub(self._other_decade, original)
        for token in reversed(list(read_tokens(text, self._language))):
            if token.value is None:
                continue
            old, rest = text[token.start : token.end], text[token.end :]
            is_decade = token.value % 10 == 0 and (token.word.endswith("ena") or _DECADE_SUFFIX.match(rest))
            value = self._other_number(token.value, bool(is_decade))
            if suffix := _ORDINAL_SUFFIX.match(rest):
                rest = in_case_of(suffix[0], ordinal_suffix(value)) + rest[suffix.end() :]
            elif token.value == 1 and (unit := _SINGULAR_UNIT.match(rest)):
                rest = (
                    unit[0]
                    + in_case_of(unit[0][-1], _plural_ending(unit, self._language))
                    + rest[unit.end() :]
                )
            new = in_case_of(old, token.spelling.write(value)) if token.spelling else str(value)
            text = text[: token.start] + new + rest
        return text

    def _other_number(self, value: int, is_decade: bool) -> int:
        """Never 1, which would need a singular, and never across 18 or 90."""
        direction = 1 if self._age_step > 0 else -1
        step = 10 * direction if is_decade else direction if value < _ADULT else self._age_step
        if value + step < 2 or any(
            (value < limit) != (value + step < limit) for limit in (18, FIRST_HIDDEN_AGE)
        ):
            step = -step
        return max(value + step, 2)

    def _other_decade(self, match: re.Match[str]) -> str:
        decade = self._other_number(10 * _DECADES.index(match[0].lower()) + 20, is_decade=True)
        return in_case_of(match[0], _DECADES[decade // 10 - 2])


def _are_alike(first: WrittenDate, last: WrittenDate) -> bool:
    """In "March 3-5, 2020" the second half is no date of its own."""
    parts = [end.fields.keys() - {"year"} for end in (first, last)]
    return parts[0] == parts[1] != {"day"}


def _plural_ending(unit: re.Match[str], language: str) -> str:
    return "s" if unit[1] else "e" if unit[3] else "os" if language == "ca" else "es"
