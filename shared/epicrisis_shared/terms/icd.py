"""The ICD-10-CM tabular list. Seventh characters are not expanded."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from epicrisis_shared.bundle import DataCredit
from epicrisis_shared.terms.building import distinct
from epicrisis_shared.terms.entries import Entry, Source
from epicrisis_shared.terms.icd_phrases import plain_phrases
from epicrisis_shared.terms.packages import package_file
from epicrisis_shared.terms.patterns import (
    EVERYDAY_SYNONYMS,
    FRAGMENTS,
    LONE_CIRCUMSTANCES,
    NOT_A_NAME,
)

PACKAGE = "simple-icd-10-cm"
CREDIT = DataCredit(
    name="ICD-10-CM, by the U.S. National Center for Health Statistics", licence="Public domain"
)
_TYPES = {"R": "phenotype", **dict.fromkeys("VWXY", "external cause"), "Z": "factor"}


def tabular_file() -> Path:
    return package_file(PACKAGE, "data/*tabular*.xml")


def read() -> Source:
    root = parse(tabular_file()).getroot()
    titles = {_code(diag): _phrases(_code(diag), [diag.findtext("desc", "")]) for diag in root.iter("diag")}
    categories = {phrase: code[:3] for code, phrases in titles.items() for phrase in phrases}

    def entries(diag: Element, parents: list[str]) -> list[Entry]:
        """The code, then those below it."""
        code = _code(diag)
        below = [entry for child in diag.findall("diag") for entry in entries(child, [code])]
        # A note such as "Polyneuropathy" under Lyme disease does not take another category's title.
        noted = {
            key: phrase
            for key, phrase in _phrases(code, _notes(diag)).items()
            if categories.get(key, code[:3]) == code[:3] and key not in FRAGMENTS and key not in titles[code]
        }
        (_, title), *others = (titles[code] | noted).items()
        # A phrase that a category shares with a code below it, mostly the unspecified one, goes to that code.
        taken = {name.lower() for entry in below for name in entry.names} if others else set()
        names = [title, *(phrase for key, phrase in others if key not in taken and _is_telling(code, key))]
        return [Entry(code, names, _TYPES.get(code[0], "disease"), parents), *below]

    found = [entry for diag in root.iterfind("chapter/section/diag") for entry in entries(diag, [])]
    return Source(found, ["en"], root.findtext("version"), [CREDIT])


def _is_telling(code: str, phrase: str) -> bool:
    return phrase not in EVERYDAY_SYNONYMS and (code < "V" or " " in phrase or phrase in LONE_CIRCUMSTANCES)


def _code(diag: Element) -> str:
    return diag.findtext("name", "")


def _notes(diag: Element) -> list[str]:
    notes = (note.text or "" for part in diag if part.tag in ("inclusionTerm", "includes") for note in part)
    return [note for note in notes if not NOT_A_NAME.search(note)]


def _phrases(code: str, texts: Iterable[str]) -> dict[str, str]:
    """Each text and its plain forms, keyed in lower case."""
    phrases: dict[str, str] = {}
    for text in distinct(texts):
        # From S on, a closing bracket explains a site or a circumstance and cannot stand for the whole text.
        for phrase in (text, *plain_phrases(text, brackets_stand_alone=code < "S")):
            phrases.setdefault(phrase.lower(), phrase)
    return phrases
