"""Notes with their labels written in, as `{kind:value}`, and a line of `====` between them."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from epicrisis_shared.files import fault
from epicrisis_training.corpora.files import read_lines
from epicrisis_training.documents import Document, Piece

MARK = re.compile(r"\{(\w+): *([^\s{}][^{}\n]*)\}")


def read(path: Path) -> Iterator[Document]:
    lines = read_lines(path)
    for number, line in lines:
        if re.search("[{}]", MARK.sub("", line)):
            raise fault(path, number, "a curly brace is not part of a `{kind:value}` mark on one line")
    for is_separator, group in groupby((line for _, line in lines), lambda line: line.strip() == "===="):
        if not is_separator and (note := "\n".join(group).strip()):
            yield Document.join(_pieces(note))


def _pieces(note: str) -> Iterator[Piece]:
    done = 0
    for mark in MARK.finditer(note):
        yield Piece(note[done : mark.start()])
        yield Piece(mark[2], mark[1])
        done = mark.end()
    yield Piece(note[done:])
