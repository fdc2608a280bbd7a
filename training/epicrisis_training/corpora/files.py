"""Reading corpus files. Corpora hold PHI, so an error gives a place and a cause and quotes nothing."""

import re
from pathlib import Path

from epicrisis_shared.files import NOT_UTF8, fault, open_bytes

BOM = "\ufeff"


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read()


def read_text(path: Path) -> str:
    """With its byte order mark and line ends as they are."""
    data = read_bytes(path)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    raise fault(path, line, NOT_UTF8)


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Numbered from 1. `str.splitlines` would also split at form feeds and other characters of a note."""
    return list(enumerate(re.split(r"\r\n?|\n", read_text(path).removeprefix(BOM)), 1))
