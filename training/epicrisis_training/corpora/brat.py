"""brat standoff: a note in NAME.txt, its labels in NAME.ann."""

import re
from collections.abc import Iterator
from pathlib import Path

from epicrisis_shared.files import fault
from epicrisis_training.corpora.files import read_lines, read_text
from epicrisis_training.corpora.standoff import OFFSET, Mention, as_counted, label
from epicrisis_training.documents import Document

_MENTION = re.compile(rf"(T\S*)\t(\S+) ({OFFSET} {OFFSET}(?:;{OFFSET} {OFFSET})*)\t(.*)")
_NORMALISATION = re.compile(r"N\S*\t\S+ (T\S*) (\S+)")
_NOTE = re.compile(r"#\S*\t\S+ (T\S*)\t(\S+)")
# Relations, events, attributes, modifiers, normalisations, notes and equivalences label no text.
_OTHER = re.compile(r"[REAMN#*]\S*\t")


def read(path: Path, notes_are_ids: bool = False) -> Iterator[Document]:
    """`path` is either file of the pair."""
    if path.suffix not in (".txt", ".ann"):
        raise fault(path, None, "a brat corpus holds only .txt and .ann files")
    note, labels = path.with_suffix(".txt"), path.with_suffix(".ann")
    if not note.exists():
        raise fault(labels, None, "there is no .txt file beside it")
    if not labels.exists():
        raise fault(note, None, "there is no .ann file beside it; a note without entities needs an empty one")
    mentions = list(_mentions(labels, _NOTE if notes_are_ids else _NORMALISATION))
    yield label(labels, as_counted(read_text(note), mentions), mentions)


def _mentions(path: Path, link: re.Pattern[str]) -> Iterator[Mention]:
    lines = read_lines(path)
    ids: dict[str, list[str]] = {}
    for _, line in lines:
        if match := link.match(line):
            ids.setdefault(match[1], []).append(match[2])
    for number, line in lines:
        if match := _MENTION.fullmatch(line):
            name, kind, offsets, quote = match.groups()
            pairs = (pair.split() for pair in offsets.split(";"))
            fragments = [(int(start), int(end)) for start, end in pairs]
            yield Mention(number, kind, fragments, quote, ids.get(name, ()))
        elif line.strip() and not _OTHER.match(line):
            raise fault(path, number, "expected `T1<tab>TYPE START END<tab>TEXT` or another brat annotation")
