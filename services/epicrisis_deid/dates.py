"""Reads a date as it was written, and writes another day in the same way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from epicrisis_deid.ages import Token, ordinal_suffix, read_tokens
from epicrisis_deid.terms import fold

Part = Literal["year", "month", "day", "weekday", "season"]

# Not taken from a locale library, whose abbreviations change from release to release.
# A slash adds spellings that are only read.
_NAMES: dict[tuple[Part, str], list[str]] = {
    ("month", "en"): [
        "January February March April May June July August September October November December",
        "Jan Feb Mar Apr May Jun Jul Aug Sep/Sept Oct Nov Dec",
    ],
    ("month", "es"): [
        "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre",
        "ene feb mar abr may jun jul ago sep/sept/set oct nov dic",
    ],
    ("month", "ca"): [
        "gener febrer març abril maig juny juliol agost setembre octubre novembre desembre",
        "gen feb/febr març/mar abr maig juny/jun jul ag/ago set oct nov des",
    ],
    ("month", "de"): [
        "Januar/Jänner Februar/Feber März/Maerz April Mai Juni Juli August "
        "September Oktober November Dezember",
        "Jan/Jän Feb/Febr Mär/Mrz Apr Mai Jun Jul Aug Sep/Sept Okt Nov Dez",
    ],
    ("month", "roman"): ["I II III IV V VI VII VIII IX X XI XII"],
    ("weekday", "en"): [
        "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
        "Mon Tue/Tues Wed/Weds Thu/Thur/Thurs Fri Sat Sun",
    ],
    ("weekday", "es"): [
        "lunes martes miércoles jueves viernes sábado domingo",
        "lun mar mié jue vie sáb dom",
    ],
    ("weekday", "ca"): [
        "dilluns dimarts dimecres dijous divendres dissabte diumenge",
        "dl dt dc dj dv ds dg",
    ],
    ("weekday", "de"): [
        "Montag Dienstag Mittwoch Donnerstag Freitag Samstag/Sonnabend Sonntag",
        "Mo Di Mi Do Fr Sa So",
    ],
    ("season", "en"): ["winter spring summer fall/autumn"],
    ("season", "es"): ["invierno primavera verano otoño"],
    ("season", "ca"): ["hivern primavera estiu tardor"],
    ("season", "de"): ["Winter Frühjahr/Frühling Sommer Herbst"],
}
_FILLER = re.compile(
    r"st|nd|rd|th|[ºªdlr]|of|the|on|in|year|week|early|mid|late|start|end|last|next|this|del?|el|dia|mes|ano"
    r"|any|pasado|passat|vinent|proximo|principios|mediados|finales|am|im|de[nmr]|jahre?|anfang|mitte|ende"
)
_ORDINAL_SUFFIX = re.compile(r"(?:st|nd|rd|th|r)\b|[º°]", re.IGNORECASE)
_CLOCK = re.compile(
    r"(?:T|,? (?:at |um |a l[ae]s )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r" ?(?:[ap]\.?m\.?|h|Uhr|Z|UTC|[+-]\d\d:?\d\d)?\Z"
    r"|(?<=\d{8})T?\d{4}(?:\d\d(?:\.\d+)?)?(?:Z|[+-]\d{4})?\Z",
    re.IGNORECASE,
)
_CATALAN_OF = re.compile(r"\b(d)(?:e |')(?=([^\W\d]))", re.IGNORECASE)
_DAY_RANGE = re.compile(r"[^\W\d]\.? \d\d? ?[-&] ?\d\d?\b|\d ?- ?\d\d?\.? [^\W\d]")
_UNABBREVIATED = {"may", "mai", "marc", "maig", "juny"}
_YEARS = range(1800, 2200)
_YMD: tuple[Part, ...] = ("year", "month", "day")
_DMY: tuple[Part, ...] = ("day", "month", "year")
_MDY: tuple[Part, ...] = ("month", "day", "year")


class Field(NamedTuple):
    token: Token
    part: Part
    value: int
    """A weekday or a season counts from 1, like a month."""
    names: tuple[str, ...] = ()
    language: str = ""


@dataclass(frozen=True, repr=False)
class WrittenDate:
    text: str
    fields: dict[Part, Field]

    def get(self, part: Part) -> int | None:
        return self.fields[part].value if part in self.fields else None

    def rewrite(self, day: date, weekday: int) -> str:
        values: dict[Part, int] = {
            "year": day.year,
            "month": day.month,
            "day": day.day,
            "weekday": weekday,
            "season": day.month % 12 // 3 + 1,
        }
        text = self.text
        for field in sorted(self.fields.values(), key=lambda field: -field.token.start):
            start, end = field.token[:2]
            new, rest = self._write(field, values[field.part]), text[end:]
            if field.part == "day" and (suffix := _ORDINAL_SUFFIX.match(rest)):
                is_english = len(suffix[0]) == 2
                rest = (in_case_of(suffix[0], ordinal_suffix(day.day)) if is_english else "") + rest[
                    suffix.end() :
                ]
            elif field.names and fold(new) in _UNABBREVIATED and rest.startswith(". "):
                rest = rest[1:]
            text = text[:start] + new + rest
        if "month" in self.fields and self.fields["month"].language == "ca":
            return _CATALAN_OF.sub(_elide, text)
        return text

    def _write(self, field: Field, value: int) -> str:
        old = self.text[field.token.start : field.token.end]
        if field.names:
            return in_case_of(old, field.names[value - 1])
        if field.token.spelling:
            return in_case_of(old, field.token.spelling.write(value))
        if field.part == "year":
            return str(value)[-len(old) :]
        return f"{value:02}" if self._is_padded(field) else str(value)

    def _is_padded(self, field: Field) -> bool:
        """A field of 10 or more does not show it, so the other field or the layout decides."""
        for witness in (field, self.fields.get("day"), self.fields.get("month")):
            if witness and witness.token.word.isdecimal() and witness.value < 10:
                return len(witness.token.word) == 2
        in_digits = not any(field.names for field in self.fields.values())
        return "year" in self.fields and (in_digits or " " not in self.text)


def read_date(text: str, language: str, day_first: bool) -> WrittenDate | None:
    """`day_first` decides only where both orders make a date. An unknown word makes it unreadable."""
    clock = _CLOCK.search(text)
    body = text[: clock.start()] if clock else text
    named: dict[Part, Field] = {}
    numbers: list[Token] = []
    for token in read_tokens(body, language):
        if (field := _read_name(body, token, language)) and field.part not in named:
            named[field.part] = field
        elif token.value is not None:
            numbers.append(token)
        elif not _FILLER.fullmatch(token.word):
            return None
    if _DAY_RANGE.search(body) or {"month", "season"} <= named.keys():
        return None
    for layout in _layouts(named, numbers, day_first):
        fields = named | {part: Field(token, part, token.value or 0) for part, token in layout}
        if fields and _is_date(body, fields):
            return WrittenDate(text, fields)
    return None


def in_case_of(model: str, text: str) -> str:
    if model.isupper():
        return text.upper()
    return text.lower() if model.islower() else text[:1].upper() + text[1:]


def _layouts(
    named: dict[Part, Field], numbers: list[Token], day_first: bool
) -> Iterator[list[tuple[Part, Token]]]:
    """The parts that the numbers may stand for, likeliest first."""
    full = [_DMY, _MDY, _YMD] if day_first else [_MDY, _DMY, _YMD]
    if not named and len(numbers) == 1 and len(numbers[0].word) in (6, 8) and numbers[0].word.isdecimal():
        packings = [_YMD, *full] if len(numbers[0].word) == 8 else full
        yield from (list(_cut(numbers[0], order)) for order in packings)
        return
    orders: list[tuple[Part, ...]]
    if "season" in named:
        orders = [(), ("year",)]
    elif month := named.get("month"):
        orders = [(), ("day",), ("year",), ("day", "year"), ("year", "day")]
        # Only English puts a day after its month: "noviembre 06" is a month of 2006.
        if month.language != "en" and numbers and numbers[0].start > month.token.start:
            orders.insert(0, ("year",))
    else:
        usual, other = full[0][:2], full[1][:2]
        orders = [(), ("day",), ("year",), usual, ("month", "year"), other, ("year", "month"), *full]
    yield from (list(zip(order, numbers, strict=True)) for order in orders if len(order) == len(numbers))


def _cut(digits: Token, order: tuple[Part, ...]) -> Iterator[tuple[Part, Token]]:
    at = 0
    for part in order:
        word = digits.word[at : at + (len(digits.word) - 4 if part == "year" else 2)]
        yield part, Token(digits.start + at, digits.start + at + len(word), word, int(word))
        at += len(word)


def _is_date(text: str, fields: dict[Part, Field]) -> bool:
    if not all(field.names or _fits(text, field) for field in fields.values()):
        return False
    year, month, day = (fields[part].value if part in fields else 0 for part in _YMD)
    try:
        # 2000 is a leap year, and two digits leap as the years of its century do.
        date(year or 2000, month or 1, day or 1)
    except ValueError:
        return False
    return True


def _fits(text: str, field: Field) -> bool:
    token = field.token
    if field.part == "year":
        is_ordinal = _ORDINAL_SUFFIX.match(text, token.end)
        return token.word.isdecimal() and not is_ordinal and (len(token.word) == 2 or field.value in _YEARS)
    if token.spelling:
        return field.part == "day" and field.value > 0
    return field.value > 0 and len(token.word) <= 2 and not text.endswith("'", 0, token.start)


def _read_name(text: str, token: Token, language: str) -> Field | None:
    readings = _READINGS.get(token.word)
    if not readings:
        return None
    part = readings[0].part
    readings = [r for r in readings if r.part == part and r.language == language] or readings[:1]
    if readings[0].language == "roman" and not any(map(str.isdecimal, text[: token.start])):
        return None
    # May is a name and its own abbreviation. In 14-May-23 it is the abbreviation.
    is_packed = " " not in text and any(map(str.isdecimal, text))
    return readings[-1 if is_packed else 0]._replace(token=token)


def _elide(match: re.Match[str]) -> str:
    return match[1] + (
        "'" if match[2] in "aoAO" else "E " if match[2].isupper() and match[1] == "D" else "e "
    )


def _index_names() -> dict[str, list[Field]]:
    readings: dict[str, list[Field]] = {}
    for (part, language), styles in _NAMES.items():
        for style in styles:
            entries = [entry.split("/") for entry in style.split()]
            names = tuple(spellings[0] for spellings in entries)
            for value, spellings in enumerate(entries, 1):
                for word in map(fold, spellings):
                    readings.setdefault(word, []).append(
                        Field(Token(0, 0, word), part, value, names, language)
                    )
    return readings


_READINGS = _index_names()
