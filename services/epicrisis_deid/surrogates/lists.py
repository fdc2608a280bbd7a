"""The word lists in `words/`. Stand-ins are picked by position, so any edit to a list changes them."""

import tomllib
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "es", "ca", "de")


@cache
def word_list(file: str, name: str) -> tuple[str, ...]:
    """Entries are separated by white space. An underscore stands for a space within one."""
    return tuple(entry.replace("_", " ") for entry in _read(file)[name].split())


@cache
def word_set(file: str, name: str) -> frozenset[str]:
    return frozenset(word_list(file, name))


@cache
def _read(file: str) -> dict[str, str]:
    return tomllib.loads((files(__package__) / "words" / f"{file}.toml").read_text(encoding="utf-8"))
