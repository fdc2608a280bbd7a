"""Readers of labelled corpora. docs/corpora.md describes the formats."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from epicrisis_shared.errors import DataError
from epicrisis_shared.files import fault
from epicrisis_training.corpora import brat, codiesp, conll, i2b2, jsonl, marked, pubtator
from epicrisis_training.corpora.discovery import CorpusFormat, detect_format, list_files
from epicrisis_training.documents import Document

__all__ = ["CorpusFormat", "read_corpus"]

_READERS: dict[CorpusFormat, Callable[[Path], Iterator[Document]]] = {
    "brat": brat.read,
    "cantemist": partial(brat.read, notes_are_ids=True),
    "codiesp": codiesp.read,
    "conll": conll.read,
    "i2b2": i2b2.read,
    "pubtator": pubtator.read,
    "jsonl": jsonl.read,
    "marked": marked.read,
}


def read_corpus(path: Path, format: CorpusFormat | None = None) -> list[Document]:
    """The documents of a file, or of a folder and its subfolders, each with its spans sorted."""
    if format is not None and format not in _READERS:
        raise DataError(f"There is no corpus format {format!r}. The formats are: {', '.join(_READERS)}.")
    files = list_files(path)
    if not files:
        raise fault(path, None, "the folder holds no corpus files")
    read = _READERS[format or detect_format(files)]
    documents = []
    for file in files:
        if not (found := list(read(file))):
            raise fault(file, None, "the file holds no documents")
        documents += found
    if not any(document.text.strip() for document in documents):
        raise fault(path, None, "the corpus holds no text")
    return documents
