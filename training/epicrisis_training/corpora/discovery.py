"""Which files make up a corpus, and what format they are in."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from epicrisis_shared.errors import DataError
from epicrisis_shared.files import fault
from epicrisis_training.corpora import conll, marked, pubtator
from epicrisis_training.corpora.files import read_lines

CorpusFormat = Literal["brat", "cantemist", "codiesp", "conll", "i2b2", "pubtator", "jsonl", "marked"]

_SUFFIXES: dict[str, CorpusFormat] = {
    ".ann": "brat",
    ".xml": "i2b2",
    ".pubtator": "pubtator",
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".conll", ".conllu", ".iob", ".iob2", ".bio"], "conll"),
}
# What lies beside corpora and holds no notes: hidden files, documentation, brat's settings, system litter.
_NOT_DATA = re.compile(
    r"\..*|(?:readme|licen[cs]e|notice)(?:\.txt)?|readme.*\.md|(?:licen[cs]e|notice)\.md|.*\.conf"
    r"|__macosx|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
_LINES_SAMPLED = 200


def list_files(path: Path) -> list[Path]:
    """In the same order on every system. A brat pair is listed once, by its .ann file."""
    if not path.exists():
        raise fault(path, None, "there is no such file or folder")
    if not path.is_dir():
        return [path]
    files = sorted(_walk(path), key=lambda file: file.parts)
    return [file for file in files if not _is_brat_note(file)]


def detect_format(files: Sequence[Path]) -> CorpusFormat:
    # A folder with two formats often holds the same notes twice.
    examples = {_format_of(file): file for file in reversed(files)}
    if len(examples) > 1:
        found = " and ".join(f"{name} ({file})" for name, file in sorted(examples.items()))
        raise DataError(f"The folder mixes formats: {found}. Give each as a corpus of its own.")
    return next(iter(examples))


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise fault(Path(error.filename), None, f"cannot be listed ({error.strerror})")

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if not _NOT_DATA.fullmatch(name)]
        yield from (Path(parent, name) for name in names if not _NOT_DATA.fullmatch(name))


def _is_brat_note(file: Path) -> bool:
    return file.suffix == ".txt" and file.with_suffix(".ann").exists()


def _format_of(file: Path) -> CorpusFormat:
    if known := "brat" if _is_brat_note(file) else _SUFFIXES.get(file.suffix.lower()):
        return known
    lines = [line for _, line in read_lines(file) if line.strip()]
    if not lines:
        raise fault(file, None, "the file is empty")
    if pubtator.TITLE.match(lines[0]):
        return "pubtator"
    if conll.resembles(lines[:_LINES_SAMPLED]):
        return "conll"
    if re.match(r'\s*\{\s*"', lines[0]):
        return "jsonl"
    if lines[0].startswith("<?xml"):
        return "i2b2"
    if any(map(marked.MARK.search, lines)):
        return "marked"
    cause = (
        "no labels found: it has no .ann file beside it, and is not CoNLL, i2b2, PubTator, JSONL or marked"
    )
    raise fault(file, None, cause)
