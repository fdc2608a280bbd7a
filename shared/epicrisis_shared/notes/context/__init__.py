"""Whether the patient really has what a note mentions, from cues and section headings."""

from collections.abc import Sequence
from typing import NamedTuple

from epicrisis_shared.notes.context.layout import statements
from epicrisis_shared.notes.context.lexicon import LANGUAGES, Lexicon, load
from epicrisis_shared.notes.context.scope import read
from epicrisis_shared.notes.context.tokens import Range, fold, split

__all__ = ["Flags", "find_flags", "is_heading"]

_NESTED_REACH = 60


class Flags(NamedTuple):
    negated: bool
    uncertain: bool
    historical: bool
    hypothetical: bool
    family: bool


_BY_MASK = [Flags(*(bool(mask >> bit & 1) for bit in range(5))) for mask in range(32)]


def find_flags(text: str, mentions: Sequence[Range], language: str) -> list[Flags] | None:
    """The flags of each mention, or None if the language, a primary code, has no cues.

    `text` is normalised. `mentions` are sorted, and may overlap.
    """
    if language not in LANGUAGES:
        return None
    if not mentions:
        return []
    lexicon, folded = load(language), fold(text)
    groups, group_of = _merge(mentions)
    masks = [0] * len(groups)
    lead_in = 0
    for start, end, first, last, section, is_item, leads in statements(text, folded, groups, lexicon):
        inherited = lead_in if is_item else 0
        masks[first:last], left_open = read(
            folded, start, end, groups[first:last], lexicon, section, inherited
        )
        if leads:
            lead_in = left_open
    return [
        _BY_MASK[masks[group] | _from_within(folded, groups[group][0], mention, lexicon)]
        for mention, group in zip(mentions, group_of, strict=True)
    ]


def is_heading(text: str, mention: Range, language: str) -> bool:
    """Whether it only titles a section, as "Allergies:" does."""
    start, end = mention
    title = text[start:end]
    is_set_off = text.startswith(":", end) or (title.isupper() and text.startswith(("\n", "\r"), end))
    return is_set_off and language in LANGUAGES and tuple(split(fold(title))) in load(language).headings


def _merge(mentions: Sequence[Range]) -> tuple[list[Range], list[int]]:
    """Disjoint ranges that cover the mentions, and the one that holds each mention."""
    groups: list[Range] = []
    group_of = []
    for start, end in mentions:
        if groups and start < groups[-1][1]:
            groups[-1] = groups[-1][0], max(end, groups[-1][1])
        else:
            groups.append((start, end))
        group_of.append(len(groups) - 1)
    return groups, group_of


def _from_within(folded: str, group_start: int, mention: Range, lexicon: Lexicon) -> int:
    """What a longer mention says of one inside it: "family history of gout" says family of "gout"."""
    start, end = mention
    if not 0 < start - group_start <= _NESTED_REACH:
        return 0
    end = min(end, start + _NESTED_REACH)
    return read(folded, group_start, end, [(start, end)], lexicon, 0, 0)[0][0]
