"""Which files make up a terminology, and what format they are in."""

import re
from pathlib import Path
from typing import Literal

from epicrisis_shared.files import fault, stream_lines

TerminologyFormat = Literal["obo", "mesh", "snomed", "csv", "tsv", "umls"]

# What shows a format in a folder.
MAIN_FILES: dict[TerminologyFormat, str] = {
    "umls": r"MRCONSO\.RRF",
    "snomed": r"x?sct2_Concept_.*\.txt",
    "mesh": r"(?:desc|supp).*\.xml",
}
_NAMES: dict[TerminologyFormat, str] = {
    "obo": r".*\.obo",
    "mesh": r".*\.xml",
    "csv": r".*\.csv",
    "tsv": r".*\.tsv",
    "umls": r".*\.rrf",
    "snomed": r"x?(?:sct2|der2)_.*",
}
_FIRST_LINES: dict[TerminologyFormat, str] = {
    "obo": r"format-version:|data-version:|ontology:|\[Term\]",
    "mesh": r"<\?xml|<!DOCTYPE|<\w+RecordSet",
    "umls": r"C\w\d{6}\|[A-Z]{3}\|",
}
_ADVICE = {
    ".zip": "unpack the archive first",
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "save the sheet as CSV in UTF-8"),
    ".owl": "OWL is not read; use the ontology's OBO release",
}


def find_files(folder: Path, pattern: str, nested: bool = True) -> list[Path]:
    """Gzipped or not, in the same order on every system."""
    files = folder.glob("**/*" if nested else "*")
    return sorted(file for file in files if _is_named(file, pattern) and file.is_file())


def detect_format(path: Path) -> TerminologyFormat:
    if path.is_dir():
        found = [format for format, pattern in MAIN_FILES.items() if find_files(path, pattern)]
        if len(found) > 1:
            raise fault(path, None, f"the folder mixes formats ({', '.join(found)}); say which to read")
        if not found:
            raise fault(path, None, "the folder holds no UMLS, SNOMED CT or MeSH release; give a file")
        return found[0]
    if advice := _ADVICE.get(path.suffix.lower()):
        raise fault(path, None, advice)
    if named := [format for format, pattern in _NAMES.items() if _is_named(path, pattern)]:
        return named[0]
    first = next((line for line in map(str.strip, stream_lines(path)) if line and line[0] != "!"), "")
    return next((format for format, pattern in _FIRST_LINES.items() if re.match(pattern, first)), "csv")


def _is_named(file: Path, pattern: str) -> bool:
    return bool(re.fullmatch(rf"(?:{pattern})(?:\.gz)?", file.name, re.IGNORECASE))
