"""The names of countries and states, which Safe Harbor lets stand."""

import gettext
import re
from collections.abc import Iterable, Iterator
from functools import cache

from epicrisis_deid.terms import key_of

_LANGUAGES = ["en", "es", "ca", "de"]
# Countries whose first-level divisions are as large as states and are seldom named after a city.
_FEDERATIONS = ["US", "CA", "AU", "GB", "ES", "DE", "AT"]
_WRITTEN_AS_CODES = {"US", "CA", "AU"}
_ALSO_CITIES = {"DE-BE", "DE-HB", "DE-HH", "AT-5", "AT-9", "ES-CE", "ES-MC", "ES-MD", "ES-ML", "CA-QC"}
_INFORMAL_COUNTRIES = """
    USA; US; America; UK; Britain; Great Britain; Russia; Turkey; Korea; Holland; UAE; Ivory Coast; Palestine;
    EEUU; EUA; Rusia; Corea; Holanda; Anglaterra; Russland; Grossbritannien
"""
# Spanish names of countries that a note more likely uses for a town.
_LIKELY_TOWNS = {"granada", "guadalupe", "santalucia", "santaelena", "sanbartolome"}


def is_country(name: str) -> bool:
    return key_of(name) in _countries() and name != "us"


def is_state(name: str) -> bool:
    return key_of(name) in _states() or is_state_code(name)


def is_state_code(name: str) -> bool:
    # VIC is an Australian state, and Vic a Catalan town.
    is_word = len(name) > 2 and name.isalpha() and not name.isupper()
    return not is_word and name.replace(".", "").upper() in _state_codes()


@cache
def _countries() -> frozenset[str]:
    import pycountry  # Only `safe_harbor` needs it.

    kinds = ["name", "common_name", "official_name"]
    names = [name for country in pycountry.countries for k in kinds if (name := getattr(country, k, None))]
    return (
        frozenset([*_keys(names, "iso3166-1"), *map(key_of, _INFORMAL_COUNTRIES.split(";"))]) - _LIKELY_TOWNS
    )


@cache
def _divisions() -> dict[str, str]:
    import pycountry

    return {
        division.code: division.name
        for division in pycountry.subdivisions
        if division.country_code in _FEDERATIONS and not division.parent_code
    }


@cache
def _states() -> frozenset[str]:
    names = [name for code, name in _divisions().items() if code not in _ALSO_CITIES]
    return frozenset(_keys(names, "iso3166-2"))


@cache
def _state_codes() -> frozenset[str]:
    return frozenset(code[3:] for code in _divisions() if code[:2] in _WRITTEN_AS_CODES)


def _keys(names: Iterable[str], domain: str) -> Iterator[str]:
    """ISO writes "Catalunya [Cataluña]" and "Asturias, Principado de"."""
    import pycountry

    catalogues = [
        gettext.translation(domain, pycountry.LOCALES_DIR, [code], fallback=True) for code in _LANGUAGES
    ]
    for name in {catalogue.gettext(name) for name in names for catalogue in catalogues}:
        for form in re.split(r"[\[\]]", name):
            head, _, qualifier = form.partition(", ")
            yield from filter(None, [key_of(head), key_of(qualifier + head)])
