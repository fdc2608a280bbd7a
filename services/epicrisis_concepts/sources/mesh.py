"""MeSH XML: descriptors and supplementary concept records."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers import expat

from epicrisis_concepts.sources.discovery import MAIN_FILES, find_files
from epicrisis_concepts.sources.filters import iso_language
from epicrisis_concepts.sources.mesh_types import SUPPLEMENTARY_TYPES, tree_type
from epicrisis_shared.files import fault, open_bytes
from epicrisis_shared.terms.building import distinct, keep_known_parents, link_by_tree
from epicrisis_shared.terms.entries import Entry, Source

# A record's tag, and the tags of its id and its name.
_RECORDS = {
    "DescriptorRecord": ("DescriptorUI", "DescriptorName"),
    "SupplementalRecord": ("SupplementalRecordUI", "SupplementalRecordName"),
}
_TERMS = "ConceptList/Concept/TermList/Term/String"
_TREES = "TreeNumberList/TreeNumber"
_HEADINGS = "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI"
_YEAR = re.compile(r"(?:desc|supp)(\d{4})\b")


def read(path: Path) -> Source:
    """A file, or a folder with `desc*.xml` and `supp*.xml`, so that the latter find their parents."""
    files = find_files(path, MAIN_FILES["mesh"]) if path.is_dir() else [path]
    if not files:
        raise fault(path, None, "the folder holds no desc*.xml or supp*.xml file")
    entries: dict[str, Entry] = {}
    languages = set()
    for file in files:
        for index, (root, record) in enumerate(_records(file)):
            id_tag, name_tag = _RECORDS[record.tag]
            id, names = record.findtext(id_tag, "").strip(), _texts(record, f"{name_tag}/String")
            if not (id and names):
                raise fault(file, _line_of(file, index), f"the record needs <{id_tag}> and <{name_tag}>")
            if id in entries:
                raise fault(file, _line_of(file, index), f"there is already a record {id}")
            entries[id] = _entry(id, names[0], record)
            languages.add(iso_language(root.get("LanguageCode", "")))
    link_by_tree(entries, {id: entry.codes for id, entry in entries.items()})
    year = _YEAR.match(files[0].name)
    return Source(keep_known_parents(entries), sorted(languages - {""}), year[1] if year else None)


def _entry(id: str, name: str, record: Element) -> Entry:
    trees = _texts(record, _TREES)
    kind = tree_type(trees) or SUPPLEMENTARY_TYPES.get(record.get("SCRClass", ""), "")
    # A star marks the main heading.
    headings = [heading.lstrip("*") for heading in _texts(record, _HEADINGS)]
    return Entry(id, distinct([name, *_texts(record, _TERMS)]), kind, headings, trees)


def _texts(record: Element, place: str) -> list[str]:
    return distinct(element.text or "" for element in record.iterfind(place))


def _records(path: Path) -> Iterator[tuple[Element, Element]]:
    """The root and a record, which is dropped from it before the next is read."""
    with open_bytes(path) as file:
        try:
            events = iterparse(file, ("start", "end"))
            _, root = next(events)
            if root.tag.removesuffix("Set") not in _RECORDS:
                raise fault(
                    path, None, "not MeSH XML: expected <DescriptorRecordSet> or <SupplementalRecordSet>"
                )
            for event, element in events:
                if element.tag in _RECORDS and event == "end":
                    yield root, element
                    del root[:]
        except ParseError as error:
            raise fault(path, error.position[0], f"invalid XML: {expat.ErrorString(error.code)}") from None
        except LookupError, ValueError:
            raise fault(
                path, 1, "the declared encoding is not supported; convert the file to UTF-8"
            ) from None


def _line_of(path: Path, index: int) -> int:
    """`iterparse` keeps no lines, so a faulty record is looked for again."""
    parser, lines = expat.ParserCreate(), []

    def start(tag: str, _: object) -> None:
        if tag in _RECORDS:
            lines.append(parser.CurrentLineNumber)

    parser.StartElementHandler = start
    # A fault further on does not matter here.
    with open_bytes(path) as file, suppress(expat.ExpatError):
        parser.ParseFile(file)
    return lines[index]
