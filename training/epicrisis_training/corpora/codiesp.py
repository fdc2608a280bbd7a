"""CodiEsp's tables of evidence, such as trainX.tsv, with the notes in `text_files` beside them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from epicrisis_shared.files import fault
from epicrisis_training.corpora.files import read_lines, read_text
from epicrisis_training.corpora.standoff import OFFSET, Mention, label
from epicrisis_training.documents import Document

_ROW = re.compile(rf"([^\t/\\]+)\t(\S+)\t(\S+)\t[^\t]*\t({OFFSET} {OFFSET}(?:;{OFFSET} {OFFSET})*)\s*")
# Parts of a mention that only a few small words separate read as one phrase: "fractura (de la) tibia".
_SMALL_GAP = re.compile(r"(?: \w{1,4}){0,3} ")


def read(path: Path) -> Iterator[Document]:
    """Only the diagnoses: the procedures are of another code set."""
    rows = defaultdict(list)
    for number, line in read_lines(path):
        if match := _ROW.fullmatch(line):
            rows[match[1]].append((number, match[2], match[3], match[4]))
        elif line.strip():
            raise fault(path, number, "expected a note's name, a type, a code, a quote and offsets")
    for name, own in rows.items():
        text = read_text(path.parent / "text_files" / f"{name}.txt")
        mentions = [
            # The quotes are of no use as a check: they put a mention's parts in another order.
            Mention(number, kind, _fragments(text, offsets), None, [code.upper()])
            for number, kind, code, offsets in own
            if kind == "DIAGNOSTICO"
        ]
        yield label(path, text, mentions, "es")


def _fragments(text: str, offsets: str) -> list[tuple[int, int]]:
    pairs = sorted((int(start), int(end)) for start, end in map(str.split, offsets.split(";")))
    parts = [(start, end) for start, end in pairs if start != end] or pairs
    fragments = parts[:1]
    for (_, gap), (start, end) in pairwise(parts):
        if _SMALL_GAP.fullmatch(text, gap, start):
            start = fragments.pop()[0]
        fragments.append((start, end))
    return fragments
