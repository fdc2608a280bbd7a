"""Which part of a terminology to read."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pycountry

from epicrisis_shared.files import fault

# UMLS keeps a code for Croatian that ISO 639-2 has withdrawn.
_WITHDRAWN = {"scr": "hr"}


@dataclass(frozen=True)
class Filters:
    """An empty one lets everything pass. Letter case does not matter."""

    languages: Sequence[str] = ()
    """Such as `es` or `SPA`. The first in which a concept has a name gives its preferred name."""
    sources: Sequence[str] = ()
    """UMLS source vocabularies, such as `SNOMEDCT_US`."""
    semantic_groups: Sequence[str] = ()
    """UMLS semantic groups, such as `DISO`."""


@cache
def iso_language(code: str) -> str:
    """The two-letter code, where there is one."""
    code = code.lower()
    if len(code) != 3:
        return code
    language = pycountry.languages.get(bibliographic=code) or pycountry.languages.get(alpha_3=code)
    return _WITHDRAWN.get(code) or getattr(language, "alpha_2", code)


def language_ranks(filters: Filters) -> dict[str, int]:
    """Below 0, and lowest for the language whose names are preferred, so that any other can rank 0."""
    languages = dict.fromkeys(map(iso_language, filters.languages or ["en"]))
    return {language: rank for rank, language in enumerate(languages, -len(languages))}


def require_present(path: Path, kind: str, wanted: Iterable[str], present: Collection[str]) -> None:
    """A misspelt value beside a right one would otherwise go unnoticed."""
    for value in wanted:
        if value not in present:
            raise fault(path, None, f"there is no {kind} {value!r}, only: {', '.join(sorted(present))}")
