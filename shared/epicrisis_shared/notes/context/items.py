"""A statement as the rules see it: its cues and mentions in order, and how many other words part them."""

from collections.abc import Sequence

from epicrisis_shared.notes.context.lexicon import FAMILY, HISTORICAL, Cue, Found, Lexicon
from epicrisis_shared.notes.context.tokens import Range, split

MENTION = Cue(role="mention")
_EDGE = Cue(role="stop")


class Items:
    """Parallel lists, with a stop at each end so that every real item has two neighbours."""

    def __init__(self, tokens: list[str], found: list[Found]) -> None:
        self.cues, self.roles, self.gaps, self.first_words = [_EDGE], ["stop"], [0], [""]
        self.last_or = done = 0
        for start, end, cue in [*found, (len(tokens) - 1, len(tokens), _EDGE)]:
            if cue.role == "or":
                self.last_or = len(self.cues)
            self.cues.append(cue)
            self.roles.append(cue.role)
            self.gaps.append(start - done if start > done else 0)
            self.first_words.append(tokens[start])
            done = end

    def follows(self, index: int, *roles: str) -> bool:
        """Whether the item comes straight after one with any of these roles."""
        return not self.gaps[index] and self.roles[index - 1] in roles


def find_items(
    folded: str, start: int, end: int, mentions: Sequence[Range], lexicon: Lexicon, inherits: bool
) -> Items | None:
    """None if nothing could flag a mention. `mentions` are disjoint."""
    tokens: list[str] = []
    places: list[Found] = []
    for mention_start, mention_end in mentions:
        tokens += split(folded, start, mention_start)
        first = len(tokens)
        tokens += split(folded, mention_start, mention_end)
        places.append((first, len(tokens), MENTION))
        start = mention_end
    tokens += split(folded, start, end)
    tokens.append("")
    cues = lexicon.find(tokens)
    if inherits or any(
        cue.looks_ahead or cue.looks_back or cue.role in ("relative", "harm") for *_, cue in cues
    ):
        return Items(tokens, _in_order(cues, places))
    return None


def _in_order(cues: list[Found], mentions: list[Found]) -> list[Found]:
    """Leaves out the cues that are only part of a mention's name."""
    items = []
    index, size = 0, len(cues)
    for mention in mentions:
        first, last, _ = mention
        while index < size and cues[index][0] < first:
            items.append(cues[index])
            index += 1
        items.append(mention)
        while index < size and cues[index][0] < last:
            start, end, cue = cues[index]
            # "Family history of gout" may be a name, and still lead a list.
            leads = start == first and cue.ahead & (FAMILY | HISTORICAL) and end - start > 1
            if end > last or (start, end) == (first, last) or leads:
                items.append((start, max(end, last), cue))
            index += 1
    return items + cues[index:]
