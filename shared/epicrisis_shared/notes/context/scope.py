"""Which mentions of one statement each cue reaches."""

from collections.abc import Callable, Sequence

from epicrisis_shared.notes.context.items import MENTION, Items, find_items
from epicrisis_shared.notes.context.lexicon import (
    AFFIRMED,
    FAMILY,
    HISTORICAL,
    HYPOTHETICAL,
    NEGATED,
    UNCERTAIN,
    Cue,
    Lexicon,
)
from epicrisis_shared.notes.context.tokens import Range
from epicrisis_shared.notes.context.verdicts import list_start, overrule, verdict

# The longest runs of words that are neither cue nor mention, which each kind of scope survives.
_AHEAD = 10
_NEAR = 3
# The items after a relative within which a verb of having makes the relative its subject.
_RELATIVE = 5

_ASSERTION = NEGATED | UNCERTAIN | HYPOTHETICAL
_CLAUSE_STARTS = ("comma", "and", "stop", "colon", "delimiter", "relative_pronoun", "now")


def read(
    folded: str, start: int, end: int, mentions: Sequence[Range], lexicon: Lexicon, section: int, lead_in: int
) -> tuple[list[int], int]:
    """The mask of each of the disjoint mentions, and the flags left open for a list that follows."""
    items = find_items(folded, start, end, mentions, lexicon, inherits=bool(section or lead_in))
    return _Reader(items, lexicon, section, lead_in).read() if items else ([0] * len(mentions), 0)


class _Reader:
    """Walks the items once. The roles of `cues/common.toml` are its methods."""

    def __init__(self, items: Items, lexicon: Lexicon, section: int, lead_in: int) -> None:
        self._items, self._lexicon = items, lexicon
        self._section = section
        self._open = lead_in
        self._used = 0  # Open flags whose cue has had its object, so that a new clause may begin.
        self._paused = 0  # Flags that rest until the next item of their list.
        self._brief = 0  # Open flags that will not outlast their phrase.
        self._near = 0
        self._relative_until = 0
        self._warns = False
        self._marks_follow: bool | None = None
        self._masks: list[int] = []
        self._mentions: list[int] = []

    def read(self) -> tuple[list[int], int]:
        cues, gaps = self._items.cues, self._items.gaps
        for index in range(1, len(cues) - 1):
            cue = cues[index]
            if gaps[index] > _NEAR:
                self._near = 0
                if gaps[index] > _AHEAD:
                    self._open &= FAMILY
                    self._relative_until = 0
            if cue is MENTION:
                self._mention(index)
            elif not (cue.looks_back and self._look_back(index, cue)):
                if act := _ROLES.get(cue.role):
                    act(self, index)
                if cue.looks_ahead:
                    self._look_ahead(index, cue)
        return self._masks, self._open & ~self._used

    def _mention(self, index: int) -> None:
        items = self._items
        # "Mother asthma", "mother, 60, asthma", "mother is asthmatic".
        is_beside = index <= self._relative_until and items.roles[index - 1] in ("relative", "comma", "verb")
        if is_beside and items.gaps[index] <= 1:
            self._open = self._open & ~self._used | FAMILY
        self._relative_until = 0
        self._masks.append((self._open | self._section) & ~self._paused | self._near)
        self._mentions.append(index)
        self._used = self._open
        if self._brief and items.roles[index - 2] != "mention":
            self._brief = 0  # "Lungs without rales, wheezes" is a list; "asthma without wheeze, gout" is not.
        if self._near and (
            items.roles[index + 1] not in ("and", "or", "mention") or items.gaps[index + 1] > 1
        ):
            self._near = 0

    def _look_ahead(self, index: int, cue: Cue) -> None:
        items = self._items
        opening = cue.opening if cue.opening and items.follows(index, *_CLAUSE_STARTS) else 0
        if flags := cue.ahead | cue.phrase | opening:
            if index <= self._relative_until:
                self._having(index)
            self._begin(index, flags)
            self._brief = cue.phrase
        elif cue.near == UNCERTAIN:
            self._open &= ~(self._used & NEGATED)
            self._near |= 0 if self._open & NEGATED else UNCERTAIN
        elif cue.near:
            if index > items.last_or:
                self._open &= ~(self._used & NEGATED)
            self._near |= cue.near
        elif items.cues[index + 1] is MENTION and not items.gaps[index + 1]:
            self._near |= (cue.prefix | cue.mark) & ~AFFIRMED

    def _begin(self, index: int, flags: int) -> None:
        """A new scope ends the used ones, except that a relative or a condition holds for the sentence."""
        # "Denies pain, history of stroke, or falls" is one list.
        is_list_item = flags & (HISTORICAL | FAMILY) and self._open & NEGATED and index < self._items.last_or
        if not is_list_item:
            self._open &= ~(self._used & (NEGATED | UNCERTAIN))
        if not (is_list_item or self._items.cues[index].phrase):
            self._open &= ~(self._used & HISTORICAL)
        if self._open & NEGATED:
            flags &= ~UNCERTAIN  # "No findings suggestive of" denies.
        self._open |= flags
        self._used &= self._open & ~flags
        self._paused = self._near = 0

    def _look_back(self, index: int, cue: Cue) -> bool:
        """Whether the cue was about what came before it."""
        items, masks = self._items, self._masks
        flags = verdict(items, index, self._mentions[-1]) if masks else 0
        if cue.mark and self._marks_follow is None:
            self._marks_follow = bool(flags)
        if not flags or (cue.mark and not self._marks_follow):
            return False
        first = len(masks) - 1
        if cue.behind or (cue.answer and items.roles[index - 1] == "colon"):
            first = list_start(items, self._mentions, masks, self._lexicon.words["singular"])
        masks[first:] = [overrule(mask, flags) for mask in masks[first:]]
        self._near = 0
        if flags & (NEGATED | UNCERTAIN | AFFIRMED):
            self._open &= ~(NEGATED | UNCERTAIN)
        return True

    def _and(self, index: int) -> None:
        if index > self._items.last_or:
            self._open &= ~self._brief
        self._used = self._open

    def _comma(self, index: int) -> None:
        self._and(index)
        self._paused = self._near = 0

    def _or(self, index: int) -> None:
        self._used = self._paused = 0

    def _stop(self, index: int) -> None:
        self._open &= FAMILY
        self._paused = self._near = 0

    def _contrast(self, index: int) -> None:
        if self._items.follows(index, "comma", "and") and index > self._items.last_or:
            self._open &= ~(NEGATED | UNCERTAIN)

    def _verb(self, index: int) -> None:
        self._open &= ~self._used | FAMILY
        self._near = 0

    def _action(self, index: int) -> None:
        if self._items.gaps[index] or self._items.roles[index - 1] == "relative_pronoun":
            self._used |= NEGATED
        self._verb(index)

    def _having(self, index: int) -> None:
        self._verb(index)
        self._participle(index)

    def _participle(self, index: int) -> None:
        if index <= self._relative_until:
            self._open |= FAMILY
            self._relative_until = 0

    def _subject(self, index: int) -> None:
        self._verb(index)
        self._open &= ~FAMILY
        self._relative_until = 0

    def _patient(self, index: int) -> None:
        self._subject(index)
        self._section &= ~FAMILY

    def _now(self, index: int) -> None:
        self._contrast(index)
        self._open &= ~HISTORICAL
        self._section &= ~HISTORICAL

    def _visit(self, index: int) -> None:
        self._used |= NEGATED
        self._patient(index)
        self._now(index)

    def _relative(self, index: int) -> None:
        if self._items.roles[max(index - 2, 0) : index] != ["companion", "and"]:
            self._relative_until = index + _RELATIVE

    def _delimiter(self, index: int) -> None:
        mark = self._items.first_words[index]
        if mark == "-" or (mark == "(" and self._items.follows(index, "relative")):
            self._having(index)

    def _with(self, index: int) -> None:
        if index <= self._relative_until and self._items.gaps[index] <= _NEAR + 1:
            self._having(index)
        else:
            self._contrast(index)
            self._purpose(index)

    def _purpose(self, index: int) -> None:
        self._paused |= self._used & _ASSERTION

    def _cause(self, index: int) -> None:
        self._paused |= _ASSERTION & ~self._section
        self._near = 0

    def _treatment(self, index: int) -> None:
        self._paused |= self._used & _ASSERTION | HISTORICAL
        if self._items.follows(index, "relative"):
            self._having(index)

    def _versus(self, index: int) -> None:
        if self._items.roles[index - 1] == "mention" and self._items.gaps[index] < _NEAR:
            self._masks[-1] |= UNCERTAIN

    def _harm(self, index: int) -> None:
        """Side effects are a warning, unless someone had them."""
        follows_verb = self._items.roles[index - 1] in ("having", "subject", "cause", "with", "visit")
        self._warns = not follows_verb or self._items.gaps[index] >= _NEAR

    def _examples(self, index: int) -> None:
        if self._warns:
            self._begin(index, HYPOTHETICAL)


_ROLES: dict[str, Callable[[_Reader, int], None]] = {
    "action": _Reader._action,
    "and": _Reader._and,
    "cause": _Reader._cause,
    "colon": _Reader._having,
    "comma": _Reader._comma,
    "contrast": _Reader._contrast,
    "delimiter": _Reader._delimiter,
    "examples": _Reader._examples,
    "harm": _Reader._harm,
    "having": _Reader._having,
    "now": _Reader._now,
    "or": _Reader._or,
    "participle": _Reader._participle,
    "patient": _Reader._patient,
    "purpose": _Reader._purpose,
    "relative": _Reader._relative,
    "relative_pronoun": _Reader._verb,
    "stop": _Reader._stop,
    "subject": _Reader._subject,
    "treatment": _Reader._treatment,
    "verb": _Reader._verb,
    "versus": _Reader._versus,
    "visit": _Reader._visit,
    "with": _Reader._with,
}
