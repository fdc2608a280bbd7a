"""Which mentions of one statement each cue reaches."""

from collections.abc import Callable, Sequence

from epicrisis_concepts.context.lexicon import (
    AFFIRMED,
    FAMILY,
    HISTORICAL,
    HYPOTHETICAL,
    NEGATED,
    UNCERTAIN,
    Cue,
    Found,
    Lexicon,
)
from epicrisis_concepts.context.tokens import Range, split

# Reaches, in words that are neither cue nor mention.
_AHEAD = 10
_NEAR = 3
_BEHIND = 6
_RELATIVE = 8
_LIST_GAP = 2

_MENTION, _EDGE = Cue(role="mention"), Cue(role="stop")
_ASSERTION = NEGATED | UNCERTAIN | HYPOTHETICAL
_ALL_BUT_FAMILY = _ASSERTION | HISTORICAL
_SEPARATORS = ("comma", "and", "or")
_CLAUSE_STARTS = ("comma", "and", "stop", "colon", "delimiter", "relative_pronoun", "present")
_FIELD_ENDS = ("comma", "stop", "delimiter")


def read(
    folded: str, start: int, end: int, mentions: Sequence[Range], lexicon: Lexicon, section: int, lead_in: int
) -> tuple[list[int], int]:
    """The mask of each of the disjoint mentions, and the flags left open for a list that follows."""
    tokens: list[str] = []
    places: list[Found] = []
    for mention_start, mention_end in mentions:
        tokens += split(folded, start, mention_start)
        first = len(tokens)
        tokens += split(folded, mention_start, mention_end)
        places.append((first, len(tokens), _MENTION))
        start = mention_end
    tokens += split(folded, start, end)
    tokens.append("")
    cues = lexicon.find(tokens)
    if not (section or lead_in):
        for _, _, cue in cues:
            if cue.looks_ahead or cue.looks_back or cue.role == "relative":
                break
        else:
            return [0] * len(mentions), 0
    return _Reader(tokens, _in_order(cues, places, tokens, lexicon), lexicon, section, lead_in).read()


def _in_order(cues: list[Found], mentions: list[Found], tokens: list[str], lexicon: Lexicon) -> list[Found]:
    """Cues and mentions between two edges, without the cues that are only part of a mention's name."""
    items = [(0, 0, _EDGE)]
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
                items.append((last, max(end, last), cue))
            index += 1
    items += cues[index:]
    items.append((len(tokens) - 1, len(tokens), _EDGE))
    return items


class _Reader:
    """Walks the items once. Its masks say which flags are in what state."""

    def __init__(
        self, tokens: list[str], items: list[Found], lexicon: Lexicon, section: int, lead_in: int
    ) -> None:
        self._tokens, self._items, self._words = tokens, items, lexicon.words
        self._section = section
        self._open = lead_in
        # Open flags whose cue has had its object, so that a new clause may begin.
        self._used = 0
        # Flags that rest until the next item of their list.
        self._paused = 0
        self._near = 0
        # The token up to which a verb of having would make a relative the subject.
        self._relative_until = -1
        self._marks_follow: bool | None = None
        self._last_or = 0
        self._masks: list[int] = []
        self._mentions: list[int] = []

    def read(self) -> tuple[list[int], int]:
        items = self._items
        done = 0
        for index in range(1, len(items) - 1):
            start, end, cue = items[index]
            if start - done > _NEAR:
                self._near = 0
                if start - done > _AHEAD:
                    self._open &= FAMILY
            done = end
            if cue is _MENTION:
                self._mention(index)
                continue
            if cue.looks_back and self._look_back(index, cue):
                continue
            if cue.role:
                _ROLES[cue.role](self, index)
            if cue.looks_ahead:
                self._look_ahead(index, cue)
        return self._masks, self._open & ~self._used

    def _gap(self, index: int) -> int:
        """The words between an item and the one before it."""
        return self._items[index][0] - self._items[index - 1][1]

    def _role(self, index: int) -> str:
        return self._items[index][2].role

    def _mention(self, index: int) -> None:
        if self._relative_until >= 0:
            self._relative_meets_mention(index)
        self._masks.append((self._open | self._section) & ~self._paused | self._near)
        self._mentions.append(index)
        self._used = self._open
        if self._near and not (self._role(index + 1) in ("and", "or") and self._gap(index + 1) <= 1):
            self._near *= self._role(index + 1) == "mention" and self._gap(index + 1) == 0

    def _relative_meets_mention(self, index: int) -> None:
        if self._role(index - 1) in ("relative", "comma") and self._gap(index) <= 1:
            self._begin(FAMILY)
        self._relative_until = -1

    def _look_ahead(self, index: int, cue: Cue) -> None:
        opens_clause = self._gap(index) == 0 and self._role(index - 1) in _CLAUSE_STARTS
        if flags := cue.ahead | (cue.opening if opens_clause else 0):
            if self._items[index][0] <= self._relative_until:
                self._having(index)
            self._begin(flags, index)
        elif cue.near:
            if cue.near == UNCERTAIN and self._open & NEGATED & ~self._used:
                return
            if cue.near == UNCERTAIN or not self._list_goes_on(index):
                self._open &= ~(self._used & NEGATED)
            self._near |= cue.near
        elif self._role(index + 1) == "mention" and self._gap(index + 1) == 0:
            self._near |= (cue.prefix | cue.mark) & ~AFFIRMED

    def _begin(self, flags: int, index: int = 0) -> None:
        """A new scope ends the used ones, except that a relative or a condition holds for the sentence."""
        ended = self._used & (NEGATED | UNCERTAIN | HISTORICAL)
        if ended & NEGATED and flags & (HISTORICAL | FAMILY) and index and self._list_goes_on(index):
            ended = 0
        self._open &= ~ended
        if self._open & NEGATED:
            flags &= ~UNCERTAIN  # "No findings suggestive of" denies.
        self._open |= flags
        self._used &= self._open & ~flags
        self._paused = self._near = 0

    def _list_goes_on(self, index: int) -> bool:
        """Whether an "or" is still to come, as in "denies pain, previous stroke or falls"."""
        if not self._last_or:
            self._last_or = max((i for i, item in enumerate(self._items) if item[2].role == "or"), default=-1)
        return index < self._last_or

    def _look_back(self, index: int, cue: Cue) -> bool:
        """Whether the cue was about what came before it."""
        flags = self._flags_behind(index, cue) if self._mentions else 0
        if cue.mark and self._marks_follow is None:
            self._marks_follow = bool(flags)
        if not flags:
            return False
        position = len(self._mentions) - 1
        if flags == AFFIRMED and not (cue.answer or cue.mark or self._is_new_subject(position)):
            return False
        is_list = cue.behind or (cue.answer and self._role(index - 1) == "colon")
        for reached in range(self._list_start(position) if is_list else position, position + 1):
            self._masks[reached] = _overrule(self._masks[reached], flags)
        self._near = 0
        if flags & (_ASSERTION | AFFIRMED):
            self._open &= ~(NEGATED | UNCERTAIN)
        return True

    def _flags_behind(self, index: int, cue: Cue) -> int:
        mention = self._mentions[-1]
        if index - mention > _BEHIND:
            return 0
        between = [self._role(i) for i in range(mention + 1, index)]
        words = sum(map(self._gap, range(mention + 1, index + 1)))
        touches = not between and not words
        if cue.mark:
            return (
                cue.mark
                if not words and between in ([], ["colon"]) and self._marks_follow is not False
                else 0
            )
        if cue.suffix and touches:
            return cue.suffix
        is_set_off = bool(between) and between[-1] in ("comma", "colon", "delimiter") and not self._gap(index)
        if cue.answer and (touches or is_set_off) and self._is_answer(index, between, words):
            return cue.answer
        if is_set_off:
            between.pop()
        if words > _BEHIND or not set(between) <= {"verb", "having", "relative_pronoun", "ignored"}:
            return 0
        if cue.looks_ahead and self._has_object(index, is_set_off):
            return 0
        return cue.behind | cue.last

    def _is_answer(self, index: int, between: list[str], words: int) -> bool:
        """The value of a field: "cough: no", but not "cough: no sputum" or "cough, no"."""
        if words > _LIST_GAP or not set(between) <= {"colon", "delimiter"}:
            return False
        if self._gap(index + 1):
            return False
        if self._role(index + 1) == "mention":
            return between == ["colon"] and self._role(index + 2) == "colon"
        return self._role(index + 1) in _FIELD_ENDS

    def _has_object(self, index: int, is_set_off: bool) -> bool:
        """Whether a cue that can look either way, such as "likely", is about what follows."""
        following = self._items[index + 1][2]
        if following is _MENTION or following.looks_ahead:
            return self._gap(index + 1) <= _LIST_GAP and not following.role.startswith(_FIELD_ENDS)
        return self._gap(index + 1) > 0 and (is_set_off or self._items[index][2].near == UNCERTAIN)

    def _is_new_subject(self, position: int) -> bool:
        """The cough of "no fever, cough persists", but not of "no cough persists"."""
        return self._role(self._mentions[position] - 1) in ("comma", "and")

    def _list_start(self, position: int) -> int:
        """The first mention of the list that ends at this one. Commas alone make no list."""
        end = self._items[self._mentions[position]][1]
        is_singular = self._tokens[end] in self._words["singular"]
        allowed = {"or"} if is_singular else {"or", "and"}
        while position:
            before, here = self._mentions[position - 1], self._mentions[position]
            between = {self._role(i) for i in range(before + 1, here)}
            words = sum(map(self._gap, range(before + 1, here + 1)))
            if words > _LIST_GAP or (between and (between.isdisjoint(allowed) or between - {*_SEPARATORS})):
                break
            if (words and not between) or self._masks[position - 1] & (NEGATED | FAMILY) & ~self._masks[
                position
            ]:
                break
            if between:
                allowed = set(_SEPARATORS)
            position -= 1
        return position

    def _comma(self, index: int) -> None:
        self._used = self._open
        self._paused = self._near = 0

    def _and(self, index: int) -> None:
        self._used = self._open
        self._paused &= ~HISTORICAL if self._role(index - 1) != "mention" else _ALL_BUT_FAMILY

    def _or(self, index: int) -> None:
        self._used = self._paused = 0

    def _stop(self, index: int) -> None:
        self._open &= FAMILY
        self._used = self._open
        self._paused = self._near = 0

    def _contrast(self, index: int) -> None:
        if (
            self._role(index - 1) in ("comma", "and")
            and not self._gap(index)
            and not self._list_goes_on(index)
        ):
            self._open &= ~(NEGATED | UNCERTAIN)

    def _verb(self, index: int) -> None:
        self._open &= ~self._used | FAMILY
        self._near = 0

    def _having(self, index: int) -> None:
        self._verb(index)
        if self._items[index][0] <= self._relative_until:
            self._begin(FAMILY)
            self._relative_until = -1

    def _subject(self, index: int) -> None:
        self._verb(index)
        self._open &= ~FAMILY
        self._relative_until = -1

    def _patient(self, index: int) -> None:
        self._subject(index)
        self._section &= ~FAMILY

    def _present(self, index: int) -> None:
        self._subject(index)
        self._open &= ~HISTORICAL
        self._section &= ~HISTORICAL

    def _relative(self, index: int) -> None:
        self._relative_until = self._items[index][1] + _RELATIVE

    def _delimiter(self, index: int) -> None:
        if self._role(index - 1) == "relative":
            self._having(index)
        elif self._tokens[self._items[index][0]] == "-":
            self._verb(index)

    def _with(self, index: int) -> None:
        if self._items[index][0] <= self._relative_until:
            self._having(index)
        else:
            self._paused |= self._used & _ASSERTION

    def _cause(self, index: int) -> None:
        self._paused |= _ASSERTION & ~self._section
        self._near = 0

    def _treatment(self, index: int) -> None:
        self._paused |= self._used & _ASSERTION | HISTORICAL
        if self._role(index - 1) == "relative":
            self._having(index)

    def _versus(self, index: int) -> None:
        if self._role(index - 1) == "mention" and self._gap(index) <= _LIST_GAP:
            self._masks[-1] |= UNCERTAIN

    def _nothing(self, index: int) -> None:
        pass


_ROLES: dict[str, Callable[[_Reader, int], None]] = {
    "comma": _Reader._comma,
    "and": _Reader._and,
    "or": _Reader._or,
    "stop": _Reader._stop,
    "colon": _Reader._having,
    "delimiter": _Reader._delimiter,
    "contrast": _Reader._contrast,
    "verb": _Reader._verb,
    "onset": _Reader._verb,
    "relative_pronoun": _Reader._verb,
    "having": _Reader._having,
    "subject": _Reader._subject,
    "patient": _Reader._patient,
    "present": _Reader._present,
    "relative": _Reader._relative,
    "with": _Reader._with,
    "cause": _Reader._cause,
    "treatment": _Reader._treatment,
    "versus": _Reader._versus,
    "ignored": _Reader._nothing,
    "pseudo": _Reader._nothing,
}


def _overrule(mask: int, flags: int) -> int:
    """A verdict after a mention replaces one before it: "suspected embolism was ruled out"."""
    if flags & NEGATED:
        mask &= ~_ASSERTION
    elif flags & (UNCERTAIN | AFFIRMED):
        mask &= ~(NEGATED | UNCERTAIN)
    return mask | flags & ~AFFIRMED
