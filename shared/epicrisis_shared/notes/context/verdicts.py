"""Cues that come after their mentions: "was ruled out", "in her father", "cough: none"."""

from epicrisis_shared.notes.context.items import Items
from epicrisis_shared.notes.context.lexicon import (
    AFFIRMED,
    FAMILY,
    HISTORICAL,
    HYPOTHETICAL,
    NEGATED,
    UNCERTAIN,
)

# In words that are neither cue nor mention.
_REACH = 6
_SHORT_GAP = 2

_SEPARATORS = {"comma", "and", "or"}
_TRANSPARENT = {"verb", "having", "participle", "relative_pronoun", "ignored", "now", "trailer"}
_BEFORE_AN_OBJECT = {"action", "cause", "having", "treatment", "visit", "with"}
_BEFORE_A_VALUE = {"colon", "delimiter"}
_AFTER_A_VALUE = {"comma", "stop", "delimiter"}


def verdict(items: Items, index: int, mention: int) -> int:
    """The flags that the cue at `index` gives the latest mention before it."""
    if index - mention > _REACH:
        return 0
    cue = items.cues[index]
    between = items.roles[mention + 1 : index]
    words = sum(items.gaps[mention + 1 : index + 1])
    if cue.mark:
        return cue.mark if not words and between in ([], ["colon"]) else 0
    touches = not between and not words
    if cue.suffix and touches:
        return cue.suffix
    is_set_off = items.follows(index, "comma", *_BEFORE_A_VALUE)
    if cue.answer and (touches or is_set_off) and words <= _SHORT_GAP and _is_value(items, index, between):
        return cue.answer
    if words > _REACH or not _TRANSPARENT.issuperset(between[:-1] if is_set_off else between):
        return 0
    if cue.looks_ahead and _has_object(items, index, is_set_off):
        return 0
    flags = cue.behind | cue.last
    # "No fever, cough persists" affirms the cough, and "no cough persists" does not.
    if flags == AFFIRMED and not is_set_off and items.roles[mention - 1] not in ("comma", "and"):
        return 0
    return flags


def list_start(items: Items, mentions: list[int], masks: list[int], singular_verbs: set[str]) -> int:
    """Where in `mentions` the list begins that ends with the last. Commas alone make no list."""
    position = len(mentions) - 1
    is_singular = items.first_words[mentions[position] + 1] in singular_verbs
    joining = {"or"} if is_singular else {"or", "and"}
    while position:
        before, here = mentions[position - 1], mentions[position]
        between = set(items.roles[before + 1 : here])
        words = sum(items.gaps[before + 1 : here + 1])
        is_joined = between & joining and between <= _SEPARATORS and words <= _SHORT_GAP
        is_apart = masks[position - 1] & ~masks[position] & (NEGATED | FAMILY)
        # "Treated with aspirin and the fever resolved" is two clauses.
        is_object = words and items.roles[before - 1] in _BEFORE_AN_OBJECT
        if is_apart or is_object or not (is_joined or not (between or words)):
            break
        if between:
            joining = _SEPARATORS
        position -= 1
    return position


def overrule(mask: int, flags: int) -> int:
    """A verdict replaces what was said before the mention: "suspected embolism was ruled out"."""
    if flags & NEGATED:
        mask &= ~(UNCERTAIN | HYPOTHETICAL)
    elif flags & (UNCERTAIN | AFFIRMED):
        mask &= ~(NEGATED | UNCERTAIN)
    elif flags & FAMILY:
        mask &= ~HISTORICAL
    return mask | flags & ~AFFIRMED


def _is_value(items: Items, index: int, between: list[str]) -> bool:
    """The whole value of a field: "cough: no", but not "cough: no sputum" or "cough, no"."""
    if items.gaps[index + 1] or not set(between) <= {*_BEFORE_A_VALUE, "now"}:
        return False
    following = items.roles[index + 1]
    if following == "mention":
        return between == ["colon"] and items.roles[index + 2] == "colon"
    if following in ("now", "trailer", "subject"):
        return items.follows(index + 2, following) and items.roles[index + 2] in _AFTER_A_VALUE
    return following in _AFTER_A_VALUE


def _has_object(items: Items, index: int, is_set_off: bool) -> bool:
    """Whether a cue that can look either way, such as "likely", is about what follows it."""
    following, gap = items.cues[index + 1], items.gaps[index + 1]
    if following.role == "mention" or (following.looks_ahead and following.role not in _AFTER_A_VALUE):
        return gap <= _SHORT_GAP
    return gap > 0 and (is_set_off or items.cues[index].near == UNCERTAIN)
