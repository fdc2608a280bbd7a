"""The tabular list: its tree of codes, their seventh characters, and the notes that bind them."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self
from xml.etree.ElementTree import Element, parse

from epicrisis_shared.terms import icd
from epicrisis_shared.terms.packages import package_file

_REQUESTS = ("useAdditionalCode", "codeAlso")
_NOTES = (*_REQUESTS, "excludes1", "codeFirst", "includes", "inclusionTerm")
_CODE = r"[A-Z]\d[\dA-Z](?:\.[\dA-Z]{1,4})?"
_REFERENCE = re.compile(rf"\b({_CODE})\b(?:[.\- ]*- ?({_CODE})\b)?")
_FULL_LENGTH = len("S72.001A")


class Codes(NamedTuple):
    """A range that a note refers to, with all the codes below its ends."""

    first: str
    last: str

    def holds(self, code: str) -> bool:
        return self.first <= code and code[: len(self.last)] <= self.last


def references(note: str) -> list[Codes]:
    return [Codes(first, last or first) for first, last in _REFERENCE.findall(note)]


class Node(NamedTuple):
    title: str
    parent: str
    """A category's is its section, and a section's is its chapter."""
    children: list[str]
    notes: dict[str, list[str]]
    """By kind, those that the rules read."""
    sevenths: dict[str, str]
    """Of a code without children: what each of its seventh characters means."""


class Tabular:
    def __init__(self, release: str, nodes: dict[str, str]) -> None:
        """A node stays JSON until it is needed: parsed, they would all burden the garbage collector."""
        self.release, self._nodes = release, nodes
        self.references, self._node = (
            cache(self._references),
            cache(lambda name: Node(*json.loads(nodes[name]))),
        )

    @classmethod
    def read(cls) -> Self:
        root = parse(icd.tabular_file()).getroot()
        # The version inside the file does not tell a year's October edition from its April update.
        release = _release(icd.tabular_file())
        valid = set(package_file(icd.PACKAGE, "data/code-list*.txt").read_text(encoding="utf-8").split())
        nodes = {
            name: json.dumps(node)
            for chapter in root.iterfind("chapter")
            for name, node in _walk(chapter, "", {}, valid)
        }
        return cls(release, nodes)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(*json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps([self.release, self._nodes]), encoding="utf-8")

    def __contains__(self, code: str) -> bool:
        stem = self.stem(code)
        return stem in self._nodes and (stem == code or code in self.extensions(stem))

    def __getitem__(self, name: str) -> Node:
        return self._node(name)

    def stem(self, code: str) -> str:
        """The code without a seventh character that the list does not spell out."""
        if code in self._nodes or len(code) != _FULL_LENGTH:
            return code
        stem = code[:-1]
        while stem not in self._nodes and stem.endswith(("X", ".")):
            stem = stem[:-1]
        return stem

    def extensions(self, stem: str) -> dict[str, str]:
        """Its codes with a seventh character, each with what that means."""
        return {_extend(stem, character): meaning for character, meaning in self[stem].sevenths.items()}

    def title(self, code: str) -> str:
        node = self[self.stem(code)]
        return node.title if code in self._nodes else f"{node.title}, {node.sevenths[code[-1]]}"

    def titles(self, code: str) -> list[str]:
        """Its title, and the inclusion terms that name other combinations for it."""
        terms = self[self.stem(code)].notes.get("inclusionTerm", ())
        return [
            self.title(code),
            *(term for term in terms if " with " in term and not _REFERENCE.search(term)),
        ]

    def requests(self, code: str) -> list[list[Codes]]:
        """For each of its own notes that asks for another code, those that it lists. Some list none."""
        notes = self[self.stem(code)].notes
        return [references(note) for kind in _REQUESTS for note in notes.get(kind, ())]

    def is_billable(self, code: str) -> bool:
        return code not in self._nodes or not (self[code].children or self[code].sevenths)

    def lineage(self, code: str) -> Iterator[str]:
        """From the code up to its chapter."""
        name = self.stem(code)
        while name:
            yield name
            name = self[name].parent

    def below(self, name: str) -> Iterator[str]:
        """With the code itself, and without seventh characters."""
        yield name
        for child in self[name].children:
            yield from self.below(child)

    def codes(self) -> Iterator[str]:
        return (name for name in self._nodes if " " not in name)

    def _references(self, code: str, kind: str) -> list[Codes]:
        """What its notes of this kind refer to, and those of all above it."""
        notes = (note for name in self.lineage(code) for note in self[name].notes.get(kind, ()))
        return [codes for note in notes for codes in references(note)]


def _walk(
    element: Element, parent: str, sevenths: dict[str, str], valid: set[str]
) -> Iterator[tuple[str, Node]]:
    name = element.findtext("name") or element.get("id", "")
    # A section of one category has that category's name.
    name = name if element.tag == "diag" else f"{element.tag} {name}"
    sevenths = {
        each.get("char", ""): each.text or "" for each in element.iterfind("sevenChrDef/extension")
    } or sevenths
    notes: dict[str, list[str]] = {}
    for part in element:
        if part.tag in _NOTES:
            texts = [note.text or "" for note in part]
            # "Use additional code" and its list stand in one element, so its notes count as one.
            texts = (
                [" ".join(texts)]
                if part.tag in _REQUESTS
                else [text for text in texts if _REFERENCE.search(text) or " with " in text]
            )
            notes.setdefault(part.tag, []).extend(texts)
    children = []
    for child in (each for each in element if each.tag in ("section", "diag")):
        below = list(_walk(child, name, sevenths, valid))
        children.append(below[-1][0])
        yield from below
    own = {key: meaning for key, meaning in sevenths.items() if _extend(name, key).replace(".", "") in valid}
    yield name, Node(element.findtext("desc", ""), parent, children, notes, {} if children else own)


def _extend(code: str, character: str) -> str:
    return f"{code[:3]}.{code[4:]:X<3}{character}"


def _release(path: Path) -> str:
    """`2026 (April)` for the file `icd10c-tabular-April-1-2026.xml`."""
    *_, month, _, year = path.stem.split("-")
    return f"{year} ({month})"
