"""Labels kept apart from their text, as offsets."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from epicrisis_shared.files import fault
from epicrisis_shared.spans import Span
from epicrisis_training.corpora.files import BOM
from epicrisis_training.documents import Document, Link

OFFSET = r"[0-9]{1,12}"
# Exporters blank out line breaks and double quotes when they quote a mention.
_QUOTABLE = re.compile(r'[^\s"]+')
_NO_CONCEPT = frozenset(["", "-", "-1"])


class Mention(NamedTuple):
    line: int
    type: str
    fragments: Sequence[tuple[int, int]]
    quote: str | None
    """What the file says stands at those offsets."""
    ids: Sequence[str] = ()
    parts: Sequence[str] = ()
    """For a composite mention, a phrase for each id."""


def label(path: Path, text: str, mentions: Sequence[Mention], language: str | None = None) -> Document:
    """Refuses a mention that does not fit the text."""
    for mention in mentions:
        if cause := _misfit(text, mention):
            raise fault(path, mention.line, cause)
    spans = {span for mention in mentions for span in _spans(text, mention)}
    links = {link for mention in mentions if mention.ids for link in _links(text, mention)}
    return Document(text, tuple(sorted(spans)), language, tuple(sorted(links)))


def as_counted(text: str, mentions: Sequence[Mention]) -> str:
    """Tools differ on whether a byte order mark counts, and CRLF as one or two. The quotes tell."""

    def fitting(form: str) -> int:
        return next((index for index, each in enumerate(mentions) if _misfit(form, each)), len(mentions))

    unix = text.replace("\r\n", "\n")
    forms = [text, unix, unix.replace("\n", "\r\n")]
    distinct = dict.fromkeys([*forms, *(form.removeprefix(BOM) for form in forms)])
    return max(distinct, key=fitting)


def _misfit(text: str, mention: Mention) -> str | None:
    for start, end in mention.fragments:
        if not 0 <= start < end:
            return f"the span {start}-{end} must start at 0 or later, and before its end"
        if end > len(text):
            return f"the span {start}-{end} ends past the text, which has {len(text)} characters"
    if mention.quote is not None:
        found = " ".join(text[start:end] for start, end in mention.fragments)
        if _QUOTABLE.findall(found) != _QUOTABLE.findall(mention.quote):
            return "the quoted text is not what stands at its offsets, which must count Unicode code points"
    return None if mention.type else "a span has no type"


def _links(text: str, mention: Mention) -> Iterator[Link]:
    fragments = sorted(mention.fragments)
    named = [(" ".join(text[start:end] for start, end in fragments), mention.ids)]
    if len(mention.parts) == len(mention.ids) > 1:
        named = [(part, [id]) for part, id in zip(mention.parts, mention.ids, strict=True)]
    for phrase, ids in named:
        # An unknown concept beside a known one stays, or the mention would pass for a name of the known one.
        if phrase.strip() and not _NO_CONCEPT.issuperset(ids):
            yield Link(fragments[0][0], fragments[-1][1], " ".join(phrase.split()), tuple(dict.fromkeys(ids)))


def _spans(text: str, mention: Mention) -> Iterator[Span]:
    """One for each fragment. Those that only white space parts are joined: brat cuts at line breaks."""
    (start, end), *others = sorted(mention.fragments)
    for next_start, next_end in others:
        if text[end:next_start].strip():
            yield Span(start, end, mention.type)
            start = next_start
        end = max(end, next_end)
    yield Span(start, end, mention.type)
