"""JSON Lines: an object with `text` and `entities` on each line."""

from collections.abc import Iterator
from pathlib import Path

import regex
from pydantic import BaseModel, StrictInt, ValidationError

from epicrisis_shared.files import fault
from epicrisis_training.corpora.files import read_lines
from epicrisis_training.corpora.standoff import Mention, label
from epicrisis_training.documents import Document

# With no quote to check, wrong offsets show only as ragged spans. Sound corpora have a few of those too.
_RAGGED_SHARE = 0.2
_FEWEST_RAGGED = 3
_INSIDE_WORD = regex.compile(r"[\p{Lu}\p{Ll}]\p{Ll}|\d\d")


class _Entity(BaseModel):
    start: StrictInt
    end: StrictInt
    type: str
    text: str | None = None
    id: str | StrictInt | list[str | StrictInt] | None = None

    def mention(self, line: int) -> Mention:
        listed = self.id if isinstance(self.id, list) else [self.id]
        ids = [str(id).strip() for id in listed if id is not None]
        return Mention(line, self.type.strip(), [(self.start, self.end)], self.text, ids)


class _Note(BaseModel):
    text: str
    language: str | None = None
    # No default: under a misspelt key, every identifier would be learned as ordinary text.
    entities: list[_Entity]


def read(path: Path) -> Iterator[Document]:
    unquoted, ragged = 0, []
    for number, line in read_lines(path):
        if line.strip():
            note = _parse(path, number, line)
            mentions = [entity.mention(number) for entity in note.entities]
            yield label(path, note.text, mentions, note.language or None)
            unchecked = [entity for entity in note.entities if entity.text is None]
            unquoted += len(unchecked)
            ragged += [number for entity in unchecked if _is_ragged(note.text, entity)]
    if len(ragged) >= max(_FEWEST_RAGGED, _RAGGED_SHARE * unquoted):
        cause = (
            f"the offsets look shifted: from here on, {len(ragged)} of {unquoted} spans cut a word or have "
            "white space at an edge. They must count Unicode code points, end exclusive. If they are right, "
            "give each entity its `text`"
        )
        raise fault(path, ragged[0], cause)


def _is_ragged(text: str, entity: _Entity) -> bool:
    edges = text[entity.start] + text[entity.end - 1]
    cuts = (text[max(at - 1, 0) : at + 1] for at in (entity.start, entity.end))
    return edges != edges.strip() or any(map(_INSIDE_WORD.fullmatch, cuts))


def _parse(path: Path, number: int, line: str) -> _Note:
    try:
        return _Note.model_validate_json(line)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
    if place := ".".join(map(str, first["loc"])):
        raise fault(path, number, f"{place}: {first['msg']}")
    cause = first["msg"].replace("line 1 column", "column")
    raise fault(path, number, f"each line must be one whole JSON object ({cause})")
