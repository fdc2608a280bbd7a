"""PubTator: a title, an abstract, and then a line for each mention or relation."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from epicrisis_shared.files import fault
from epicrisis_training.corpora.files import read_lines
from epicrisis_training.corpora.standoff import OFFSET, Mention, label
from epicrisis_training.documents import Document

TITLE = re.compile(r"([^|\s]+)\|t\|(.*)")
_MENTION = re.compile(rf"\t({OFFSET})\t({OFFSET})\t([^\t]*)\t([^\t]*)(?:\t([^\t]*))?(?:\t([^\t]*))?(?:\t.*)?")
_BETWEEN_IDS = re.compile(r"[|+,;]")
_RELATION = re.compile(r"\t[A-Za-z][^\t]*(?:\t[^\t]+){2,3}\t*")


def read(path: Path) -> Iterator[Document]:
    articles: list[tuple[re.Match[str], list[tuple[int, str]]]] = []
    for number, line in read_lines(path):
        if title := TITLE.fullmatch(line):
            articles.append((title, []))
        elif line.strip():
            if not articles:
                raise fault(path, number, "expected a title, `ID|t|TEXT`")
            articles[-1][1].append((number, line))
    for title, lines in articles:
        yield _article(path, title[1], title[2], lines)


def _article(path: Path, article_id: str, text: str, lines: Sequence[tuple[int, str]]) -> Document:
    mentions = []
    for index, (number, line) in enumerate(lines):
        if not line.startswith((f"{article_id}|", f"{article_id}\t")):
            raise fault(path, number, "the line does not start with the id of the title above it")
        rest = line.removeprefix(article_id)
        if index == 0 and rest.startswith("|a|"):
            text += " " + rest.removeprefix("|a|")
        elif match := _MENTION.fullmatch(rest):
            start, end, quote, kind, concepts, parts = match.groups("")
            ids = [id.strip() for id in _BETWEEN_IDS.split(concepts) if id.strip()]
            mentions.append(
                Mention(number, kind.strip(), [(int(start), int(end))], quote, ids, parts.split("|"))
            )
        elif not _RELATION.fullmatch(rest):
            raise fault(path, number, "expected a relation, or ID, START, END, TEXT and TYPE parted by tabs")
    return label(path, text, mentions)
