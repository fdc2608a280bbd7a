"""Stand-ins for places. The words that say what kind of place it is stay, and those that name it go."""

import re
from itertools import groupby

from epicrisis_deid import regions
from epicrisis_deid.ages import ordinal_suffix
from epicrisis_deid.dates import in_case_of
from epicrisis_deid.surrogates.chance import Chooser
from epicrisis_deid.surrogates.codes import Codes
from epicrisis_deid.surrogates.lists import word_list, word_set
from epicrisis_deid.surrogates.people import compound
from epicrisis_deid.terms import fold, key_of

_PIECE = re.compile(r"((?:[^\W\d_]\.){2,}|[^\W_]+(?:(?<=[^\W\d_]{2})'[^\W\d_]+)?)")
_JOINT = re.compile(r"\.?\s|[-'·]")
_POSTCODE = re.compile(r"(?=.*\d)(?:[A-Z]{1,2}-)?(?:[A-Z]{0,2}\d[A-Z\d]*)(?:[ -][A-Z]?\d[A-Z\d]*)?", re.I)
_ORDINAL = re.compile(r"(\d+)(st|nd|rd|th|[ºªèé]|er)", re.I)
_FLAT = re.compile(r"[A-Z]?\d|\d+[ºª]?[A-Z]?(?<!\d{5})", re.I)
_GERMAN_COMPOUND = re.compile(
    r"(.{3,}?)(stra(?:ß|ss)e|str|weg|gasse|platz|allee|damm|ufer|klinik(?:um|en)?"
    r"|krankenhaus|(?:ho)?spital|praxis|zentrum|apotheke|schule)",
    re.I,
)
_ACRONYM = re.compile(r"(?=[A-Z]{2,5}\Z)(?:[^AEIOUY]+|.*[^AEIOUY]{3}.*)")
_TITLES = {"st", "ste", "dr"}
_BRITISH_NATIONS = {"england", "scotland", "wales", "northernireland"}


class Places:
    def __init__(self, chooser: Chooser, language: str, codes: Codes) -> None:
        self._chooser, self._language, self._codes = chooser, language, codes

    def place(self, original: str) -> str:
        if _POSTCODE.fullmatch(original) and not _ORDINAL.fullmatch(original):
            return self._codes.postcode(original)
        if region := self._region(original):
            return region
        pieces = _PIECE.split(original)
        naming = self._naming(pieces)
        if not naming and not _has_digit(original):
            return self._codes.scramble(original)  # Only letters are left: B&Q.
        written: list[str] = []
        for is_name, run in groupby(range(len(pieces)), naming.__contains__):
            part = [pieces[i] for i in run]
            written += [self._name("".join(part))] if is_name else map(self._number, part)
        return "".join(written)

    def _naming(self, pieces: list[str]) -> set[int]:
        """Which pieces name the place. Words are at odd positions, with what separates them between."""
        kinds, links = word_set("common", "place_kinds"), word_set("common", "place_links")
        words = {i: key_of(pieces[i]) for i in range(1, len(pieces), 2) if not _has_digit(pieces[i])}
        words = {i: word for i, word in words.items() if len(word) > 1 or not word.isascii()}
        naming = {i for i, word in words.items() if word not in kinds and word not in links}
        if not naming and not any(map(_ORDINAL.fullmatch, pieces)):
            # In "Church Lane" and "Hospital General", the word furthest from the head is the name.
            generic = [i for i, word in words.items() if word in kinds]
            naming = set(generic[-1:] if self._language in ("es", "ca") else generic[:1])
        # "St Luke's" and "Virgen del Camino" are one name each.
        naming |= {
            i
            for i, word in words.items()
            if word in _TITLES
            and i + 2 in naming
            and i - 2 not in naming
            and not _has_digit(pieces[max(i - 2, 0)])
        }
        for first in sorted(naming):
            last = first + 2
            while (
                last < len(pieces)
                and last not in naming
                and fold(pieces[last]) in word_set("common", "particles")
            ):
                last += 2
            is_joined = last in naming or (last > first + 2 and words.get(last) in kinds)
            if is_joined and all(_JOINT.fullmatch(gap) for gap in pieces[first + 1 : last : 2]):
                naming.update(range(first, last + 1))
        return naming

    def _name(self, name: str) -> str:
        if region := self._region(name):
            return region
        if _ACRONYM.fullmatch(name):
            return self._codes.scramble(name)
        name, kind = match.groups() if (match := _GERMAN_COMPOUND.fullmatch(name)) else (name, "")
        town = self._chooser.choose(
            "town", key_of(name), lambda dice: compound(dice, self._language, "town_endings")
        )
        return in_case_of(name, town) + kind

    def _region(self, name: str) -> str | None:
        if regions.is_state_code(name):
            code = self._pick("en", "state_codes", name)
            return in_case_of(name, "".join(f"{letter}." for letter in code) if name.count(".") > 1 else code)
        is_british = key_of(name) in _BRITISH_NATIONS
        if regions.is_state(name) and not is_british:
            return in_case_of(name, self._pick(self._language, "states", name))
        if regions.is_country(name) or is_british:
            country = self._pick(self._language, "countries", name)
            is_abbreviation = name.isupper() and len(key_of(name)) <= 4
            return country if is_abbreviation else in_case_of(name, country)
        return None

    def _pick(self, file: str, kind: str, name: str) -> str:
        return self._chooser.choose(kind, key_of(name), lambda dice: dice.pick(word_list(file, kind)))

    def _number(self, piece: str) -> str:
        if ordinal := _ORDINAL.fullmatch(piece):
            number, suffix = self._codes.scramble(ordinal[1]), ordinal[2]
            is_english = suffix.lower() in ("st", "nd", "rd", "th")
            return number + (in_case_of(suffix, ordinal_suffix(int(number))) if is_english else suffix)
        if not _has_digit(piece):
            return piece
        # The letter of flat 3C names nothing, and a random one would not be a flat's.
        return self._codes.new_digits(piece) if _FLAT.fullmatch(piece) else self._codes.postcode(piece)


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))
