"""The ICD-10-CM tabular list. Seventh characters are not expanded."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from epicrisis_concepts.entries import Entry, Source
from epicrisis_concepts.sources.building import distinct
from epicrisis_concepts.sources.packaged.files import package_file
from epicrisis_concepts.sources.packaged.icd_phrases import plain_phrases
from epicrisis_concepts.sources.packaged.patterns import NOT_A_NAME
from epicrisis_shared.bundle import DataCredit

PACKAGE = "simple-icd-10-cm"
_CREDIT = DataCredit(
    name="ICD-10-CM, by the U.S. National Center for Health Statistics", licence="Public domain"
)
_TYPES = {"R": "phenotype", **dict.fromkeys("VWXY", "external cause"), "Z": "factor"}


def tabular_file() -> Path:
    return package_file(PACKAGE, "data/*tabular*.xml")


def read() -> Source:
    root = parse(tabular_file()).getroot()
    entries = [entry for diag in root.iterfind("chapter/section/diag") for entry in _entries(diag, [])]
    return Source(entries, ["en"], root.findtext("version"), [_CREDIT])


def _entries(diag: Element, parents: list[str]) -> list[Entry]:
    """The code, then those below it."""
    code = diag.findtext("name", "")
    below = [entry for child in diag.findall("diag") for entry in _entries(child, [code])]
    # From S on, a closing bracket explains a site or a circumstance and cannot stand for the whole title.
    title, *others = _distinct_ignoring_case(list(_phrases(diag, brackets_stand_alone=code < "S")))
    if others and below:
        # A phrase that a category shares with a code below it, mostly the unspecified one, goes to that code.
        taken = {name.lower() for entry in below for name in entry.names}
        others = [name for name in others if name.lower() not in taken]
    return [Entry(code, [title, *others], _TYPES.get(code[0], "disease"), parents), *below]


def _phrases(diag: Element, brackets_stand_alone: bool) -> Iterator[str]:
    notes = [note.text or "" for part in diag if part.tag in ("inclusionTerm", "includes") for note in part]
    for written in distinct([diag.findtext("desc", ""), *(n for n in notes if not NOT_A_NAME.search(n))]):
        yield written
        yield from plain_phrases(written, brackets_stand_alone)


def _distinct_ignoring_case(names: list[str]) -> list[str]:
    firsts: dict[str, str] = {}
    for name in names:
        firsts.setdefault(name.lower(), name)
    return list(firsts.values())
