"""XML as in i2b2 2014: a note in <TEXT>, and an element for each span in <TAGS>."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from epicrisis_shared.files import fault
from epicrisis_training.corpora.files import read_bytes
from epicrisis_training.corpora.standoff import OFFSET, Mention, as_counted, label
from epicrisis_training.documents import Document


def read(path: Path) -> Iterator[Document]:
    root, lines = _parse(path)
    texts, tags = root.findall("TEXT"), root.findall("TAGS")
    if len(texts) != 1 or len(tags) != 1:
        raise fault(path, lines[root], "the root element must hold one <TEXT> and one <TAGS>")
    if len(texts[0]):
        raise fault(path, lines[texts[0][0]], "<TEXT> holds an element; spans belong in <TAGS>")
    mentions = [_mention(path, lines[tag], tag) for tag in tags[0].iterfind(".//*")]
    yield label(path, as_counted(texts[0].text or "", mentions), mentions)


def _mention(path: Path, line: int, tag: Element) -> Mention:
    start, end, kind = (tag.get(name, "").strip() for name in ("start", "end", "TYPE"))
    if not (kind and re.fullmatch(OFFSET, start) and re.fullmatch(OFFSET, end)):
        raise fault(path, line, "a tag needs the attribute TYPE, and whole numbers in start and end")
    return Mention(line, kind, [(int(start), int(end))], tag.get("text"))


def _parse(path: Path) -> tuple[Element, dict[Element, int]]:
    """The root, and each element's line, which ElementTree's own parser does not keep."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    lines = {}

    def start(name: str, attributes: dict[str, str]) -> None:
        lines[builder.start(name, attributes)] = parser.CurrentLineNumber

    def refuse_doctype(*_: object) -> None:
        raise fault(path, parser.CurrentLineNumber, "a DOCTYPE can add or drop text; remove it")

    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(read_bytes(path), True)
    except expat.ExpatError as error:
        raise fault(path, error.lineno, f"invalid XML: {expat.ErrorString(error.code)}") from None
    except LookupError, ValueError:
        raise fault(path, 1, "the declared encoding is not supported; convert the file to UTF-8") from None
    return builder.close(), lines
