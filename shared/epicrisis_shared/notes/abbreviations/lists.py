"""The word lists. The head of words/en.toml explains the format."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

WORD = re.compile(r"[^\W_]+")
LANGUAGES = ("en", "es")


@cache
def read_list(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text(encoding="utf-8"))
