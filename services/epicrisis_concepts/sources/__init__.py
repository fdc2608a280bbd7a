"""Readers of users' terminology files. docs/terminologies.md describes the formats."""

from collections.abc import Callable
from pathlib import Path

from epicrisis_concepts.sources import mesh, snomed, table, umls
from epicrisis_concepts.sources.discovery import TerminologyFormat, detect_format
from epicrisis_concepts.sources.filters import Filters
from epicrisis_shared.errors import DataError
from epicrisis_shared.files import fault
from epicrisis_shared.terms import obo
from epicrisis_shared.terms.entries import Source

__all__ = ["Filters", "TerminologyFormat", "read_terminology"]

_UNFILTERED = Filters()
# Each format's reader, and the filters that it can apply.
_READERS: dict[TerminologyFormat, tuple[Callable[[Path, Filters], Source], set[str]]] = {
    "obo": (lambda path, _: obo.read(path), set()),
    "mesh": (lambda path, _: mesh.read(path), set()),
    "csv": (lambda path, _: table.read(path), set()),
    "tsv": (lambda path, _: table.read(path), set()),
    "snomed": (snomed.read, {"languages"}),
    "umls": (umls.read, {"languages", "sources", "semantic_groups"}),
}


def read_terminology(
    path: Path, format: TerminologyFormat | None = None, filters: Filters = _UNFILTERED
) -> Source:
    """Every entry has a name, and every parent is an entry."""
    if format is not None and format not in _READERS:
        raise DataError(f"There is no terminology format {format!r}. The formats are: {', '.join(_READERS)}.")
    if not path.exists():
        raise fault(path, None, "there is no such file or folder")
    format = format or detect_format(path)
    read, usable = _READERS[format]
    given = [name for name, values in vars(filters).items() if values]
    if unusable := [name.replace("_", " ") for name in given if name not in usable]:
        raise fault(path, None, f"the format {format} cannot be filtered by {' or '.join(unusable)}")
    source = read(path, filters)
    if not source.entries:
        raise fault(path, None, "no concept passes the filters" if given else "it holds no active concepts")
    return source
