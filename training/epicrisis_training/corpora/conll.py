"""CoNLL: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from epicrisis_shared.files import fault
from epicrisis_shared.spans import Span
from epicrisis_training.corpora.files import read_lines
from epicrisis_training.documents import OUTSIDE, Document

_TAG = re.compile(r"O|[BIESLU]-[^\s,|]+")
_INDEX = re.compile(r"[0-9]+")


class _Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class _Sentence:
    rows: list[_Row] = field(default_factory=list)
    opens_document: bool = False
    written: str = ""
    """From a `# text =` comment."""


def resembles(lines: Sequence[str]) -> bool:
    """Most lines have a tag in their last or third column."""
    rows = [_cells(line) for line in lines if line.strip() and not _is_comment(line)]
    tagged = sum(len(row) > 1 and any(map(_TAG.fullmatch, [row[-1], *row[2:3]])) for row in rows)
    return 2 * tagged > len(rows)


def read(path: Path) -> Iterator[Document]:
    sentences = _sentences(path)
    if not sentences:
        return
    token, tag = _columns(path, [row for sentence in sentences for row in sentence.rows])
    has_documents = any(sentence.opens_document for sentence in sentences)
    documents: list[list[Document]] = []
    for sentence in sentences:
        if sentence.opens_document or not has_documents or not documents:
            documents.append([])
        text, places = _lay_out([row.cells[token] for row in sentence.rows], sentence.written)
        spans = _decode([row.cells[tag] for row in sentence.rows], places)
        documents[-1].append(Document(text, tuple(spans)))
    yield from map(_join, documents)


def _cells(line: str) -> list[str]:
    line = line.rstrip(" \t")
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.findall("[^ ]+", line)


def _is_comment(line: str) -> bool:
    # `#` is a token too, and then its line ends in a tag.
    return line.startswith("# ") and (" = " in line or not _TAG.fullmatch(line.split()[-1]))


def _sentences(path: Path) -> list[_Sentence]:
    sentences = [_Sentence()]
    for number, line in read_lines(path):
        is_docstart = line.startswith("-DOCSTART-")
        if sentences[-1].rows and (is_docstart or not line.strip()):
            sentences.append(_Sentence())
        sentence = sentences[-1]
        if is_docstart:
            sentence.opens_document = True
        elif _is_comment(line) and not sentence.rows:
            sentence.opens_document |= line.startswith("# newdoc")
            if line.startswith("# text = "):
                sentence.written = line.removeprefix("# text = ").strip()
        elif line.strip():
            sentence.rows.append(_Row(number, _cells(line)))
    return [sentence for sentence in sentences if sentence.rows]


def _columns(path: Path, rows: Sequence[_Row]) -> tuple[int, int]:
    """Where the token and the tag stand. Most rows decide, so that a broken one is told and not followed."""
    width = len(rows[0].cells)
    for line, cells in rows:
        if len(cells) < 2:
            raise fault(path, line, "expected a token and its tag, parted by tabs or spaces")
        if len(cells) != width:
            raise fault(path, line, f"there are {len(cells)} columns, but line {rows[0].line} has {width}")

    def mostly(column: int, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(row.cells[column])) for row in rows) > len(rows)

    numbered = width > 2 and mostly(0, _INDEX)
    token = 1 if numbered else 0
    tag = 2 if numbered and mostly(2, _TAG) else width - 1
    for line, cells in rows:
        if numbered and not _INDEX.fullmatch(cells[0]):
            raise fault(path, line, "column 1 is not a token's number, as it is on other lines")
        if not cells[token]:
            raise fault(path, line, "the token is empty")
        if not _TAG.fullmatch(cells[tag]):
            raise fault(path, line, f"column {tag + 1} is not a tag such as O, B-TYPE or I-TYPE")
    return token, tag


def _lay_out(tokens: Sequence[str], written: str) -> tuple[str, list[tuple[int, int]]]:
    """The sentence and each token's place: spaced as written, if that is these tokens and nothing else."""
    places, end = [], 0
    for token in tokens:
        start = end
        while written.startswith(" ", start):
            start += 1
        end = start + len(token)
        places.append((start, end))
    if end == len(written) and [written[start:end] for start, end in places] == list(tokens):
        return written, places
    return _lay_out(tokens, " ".join(tokens))


def _decode(tags: Sequence[str], places: Sequence[tuple[int, int]]) -> list[Span]:
    """One rule reads IOB1, IOB2, BIOES and BILOU: I, E and L go on with an open span of their type."""
    spans: list[Span] = []
    open_type = None
    for tag, (start, end) in zip(tags, places, strict=True):
        prefix, _, kind = tag.partition("-")
        if prefix in "IEL" and kind == open_type:
            spans[-1] = spans[-1]._replace(end=end)
        elif tag != OUTSIDE:
            spans.append(Span(start, end, kind))
        open_type = kind if prefix in "BI" else None
    return spans


def _join(sentences: Sequence[Document]) -> Document:
    spans, shift = [], 0
    for sentence in sentences:
        spans += [Span(span.start + shift, span.end + shift, span.type) for span in sentence.spans]
        shift += len(sentence.text) + 1
    return Document("\n".join(sentence.text for sentence in sentences), tuple(spans))
