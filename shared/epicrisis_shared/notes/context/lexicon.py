"""Reads the phrase lists in `cues/`. `cues/common.toml` explains their notation and their kinds."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from epicrisis_shared.notes.context.tokens import fold, split

LANGUAGES = ("en", "es")

NEGATED, UNCERTAIN, HISTORICAL, HYPOTHETICAL, FAMILY, AFFIRMED = (1 << bit for bit in range(6))
_MASKS = {
    "negated": NEGATED,
    "uncertain": UNCERTAIN,
    "historical": HISTORICAL,
    "hypothetical": HYPOTHETICAL,
    "family": FAMILY,
    "affirmed": AFFIRMED,
    "neutral": 0,
}
_MACRO = re.compile(r"\$(\w+)")
_SYNTAX = re.compile(r"([{}|\n])")


@dataclass(slots=True)
class Cue:
    """What one phrase does. Each number is the mask of the flags that it sets at that reach."""

    ahead: int = 0
    phrase: int = 0
    opening: int = 0
    near: int = 0
    prefix: int = 0
    behind: int = 0
    last: int = 0
    suffix: int = 0
    answer: int = 0
    mark: int = 0
    role: str = ""
    looks_ahead: bool = False
    looks_back: bool = False


@dataclass(slots=True)
class _Node:
    cue: Cue | None = None
    children: dict[str, _Node] = field(default_factory=dict)


Found = tuple[int, int, Cue]
"""A phrase's first token, the token after its last, and what it does."""


class Lexicon:
    def __init__(self, language: str) -> None:
        self._root = _Node()
        self.headings: dict[tuple[str, ...], int] = {}
        self.words: dict[str, set[str]] = {}
        for name in ("common", language):
            tables = tomllib.loads((files(__package__) / "cues" / f"{name}.toml").read_text(encoding="utf-8"))
            macros = tables.pop("macros", {})
            for table, lists in tables.items():
                for key, notation in lists.items():
                    for phrase in _expand(notation, macros):
                        self._add(table, key, split(phrase))

    def find(self, tokens: list[str]) -> list[Found]:
        """The longest phrases, from left to right. The last token must be one that no phrase has."""
        found = []
        roots, done = self._root.children, 0
        for start, token in enumerate(tokens):
            if token in roots and start >= done:
                node: _Node | None = roots[token]
                cue, end = None, start
                while node:
                    end += 1
                    if node.cue:
                        cue, done = node.cue, end
                    node = node.children.get(tokens[end])
                if cue:
                    found.append((start, done, cue))
        return found

    def _add(self, table: str, key: str, tokens: list[str]) -> None:
        if table == "headings":
            self.headings[tuple(tokens)] = _MASKS[key]
            return
        if table == "words":
            self.words.setdefault(key, set()).add(" ".join(tokens))
            return
        node = self._root
        for token in tokens:
            node = node.children.get(token) or node.children.setdefault(token, _Node())
        cue = node.cue = node.cue or Cue()
        if table == "roles":
            if cue.role not in ("", key):
                raise ValueError(f"The cue {tokens} has two roles: {cue.role} and {key}.")
            cue.role = key
        else:
            setattr(cue, key, getattr(cue, key) | _MASKS[table])
            cue.looks_ahead |= key in ("ahead", "phrase", "opening", "near", "prefix", "mark")
            cue.looks_back |= key in ("behind", "last", "suffix", "answer", "mark")


@cache
def load(language: str) -> Lexicon:
    return Lexicon(language)


def _expand(notation: str, macros: dict[str, str]) -> list[str]:
    """Every phrase that the notation stands for, folded."""
    while "$" in notation:
        notation = _MACRO.sub(lambda match: "{" + macros[match[1]].strip() + "}", notation)
    return [phrase for phrase in _alternatives(iter(_SYNTAX.split(fold(notation)))) if phrase.strip()]


def _alternatives(pieces: Iterator[str]) -> list[str]:
    """Reads up to the brace that closes the current group."""
    done, current = [], [""]
    for piece in pieces:
        if piece == "}":
            break
        if piece in ("|", "\n"):
            done += current
            current = [""]
        else:
            tails = _alternatives(pieces) if piece == "{" else [piece]
            current = [head + tail for head in current for tail in tails]
    return done + current
