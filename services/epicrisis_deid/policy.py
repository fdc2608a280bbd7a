"""Which spans may stay: those that `safe_harbor` keeps, and those that the caller allows."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise

from epicrisis_deid import regions
from epicrisis_deid.ages import FIRST_HIDDEN_AGE, age_in_years
from epicrisis_deid.names import follows_title, is_eponym
from epicrisis_deid.terms import SearchableText
from epicrisis_deid.union import Source, Union
from epicrisis_shared.spans import Span

_REACH = 24
_LONGEST_KEPT = 80
_EDGES = " .,;:()+#\"'"

_BARE_YEAR = re.compile(
    r"(?:(?:años?|anys?|year|jahre?|del?) ){0,2}(?:((?:19|20)\d\d)|'(\d\d))(?:'?s|er)?", re.I
)
_ANY_YEAR = re.compile(r"(?:19|20|')\d\d")
_YEAR_RANGE = re.compile(r"(?<![\w./-])((?:19|20)\d\d) ?[-/] ?((?:19|20)\d\d)(?![./-]?\w)")
_BIRTH_BEFORE = re.compile(r"\b(?:born|birth|dob|yob|naci|nasc|geb|jahrgang)[^\d\n]*\Z", re.I)
_CODE_BEFORE = re.compile(r"(?:\d[./:_-]?|[A-Z][/_-]?|[@_])\Z")
_CODE_AFTER = re.compile(r"[./:_-]?\d|[@_]")
_DATE_JOINT = re.compile(r"[ ,./-]{0,2}(?:(?:of|del?) )?", re.I)
_PLACE_BEFORE = re.compile(
    r"(?:\b(?:fort|ft|port|lake|mount|mt|new|san|santa|calle|carrer|avenida|plaza)\.?"
    r"|\b(?:university|hospital|city|ciudad|universidad|universitat|calle|avenida) (?:of|de)) \Z|\w[-/@_]\Z",
    re.I,
)
_PLACE_AFTER = re.compile(
    r"[ -](?:city|county|street|st|avenue|ave|road|rd|blvd|heights|beach|springs|falls|general|memorial"
    r"|hospital|clinic|medical|university|state university|d\.?c|stra(?:ß|ss)e)\b|[^\W\d]|[@_]",
    re.I,
)
_CODE_NEXT = re.compile(r",? ([A-Z]\.?[A-Z])\b")
_LIST_JOINT = re.compile(r",? (?:and|or|y|o|i|und|oder) |, ")


def kept_by_safe_harbor(text: str, unions: Sequence[Union], today: date) -> set[Span]:
    spans = [union.span for union in unions]
    return {
        union.span
        for i, union in enumerate(unions)
        if all(f.source != Source.KNOWN and f.span.type == union.span.type for f in union.findings)
        and _is_harmless(text, spans, i, today)
    }


def allowed(note: SearchableText, unions: Sequence[Union], terms: Sequence[str]) -> set[Span]:
    """The spans that lie wholly within a mention of an allowed term."""
    text = note.text
    mentions = sorted(note.find((term, "") for term in terms))
    starts = [mention.start for mention in mentions]
    furthest = list(accumulate(mentions, _reaching_further))
    kept = set()
    for union in unions:
        start, end = _without_punctuation(text, union.span)
        place = bisect_right(starts, start) - 1
        if place >= 0 and (mention := furthest[place]).end >= end and _may_be_allowed(text, union, mention):
            kept.add(union.span)
    return kept


def _reaching_further(first: Span, second: Span) -> Span:
    return second if second.end > first.end else first


def _may_be_allowed(text: str, union: Union, mention: Span) -> bool:
    if follows_title(text, union.span) or _is_fragment(text, mention):
        return False
    for span, source in union.findings:
        if source == Source.KNOWN:
            return False
        # Only more words can show that a name is a thing's: the rest of the term, or "catheter".
        is_whole_term = span.start <= mention.start and mention.end <= span.end
        if span.type == "NAME" and is_whole_term and not is_eponym(text, span):
            return False
    return True


def _is_harmless(text: str, spans: Sequence[Span], i: int, today: date) -> bool:
    span = spans[i]
    if span.end - span.start > _LONGEST_KEPT:
        return False
    match span.type:
        case "PROFESSION":
            return True
        case "AGE":
            age = age_in_years(text[span.start : span.end])
            return age is not None and age < FIRST_HIDDEN_AGE and not _is_fragment(text, span)
        case "DATE":
            return _is_recent_year(text, span, today) and not _touches_date(text, spans, i)
        case "LOCATION":
            return _is_region(text, span) and not _is_city(text, spans, i)
        case _:
            return False


def _is_recent_year(text: str, span: Span, today: date) -> bool:
    around = _YEAR_RANGE.search(text, max(span.start - 7, 0), span.end + 9)
    if around and around.start() <= span.start and span.end <= around.end():
        return today.year - min(int(around[1]), int(around[2])) < FIRST_HIDDEN_AGE
    match = _BARE_YEAR.fullmatch(text, span.start, span.end)
    if not match or _is_fragment(text, span):
        return False
    if match[1]:
        return today.year - int(match[1]) < FIRST_HIDDEN_AGE
    years_ago = (today.year - int(match[2])) % 100
    # A birth in '21 may be a century older than it looks.
    may_be_centenarian = years_ago < 20 and _stands_before(_BIRTH_BEFORE, text, span)
    return years_ago < FIRST_HIDDEN_AGE and not may_be_centenarian


def _touches_date(text: str, spans: Sequence[Span], i: int) -> bool:
    """The model may return "March" and "2019" as two spans of one date."""
    return any(
        left.type == right.type
        and _DATE_JOINT.fullmatch(text, left.end, right.start)
        and not all(_ANY_YEAR.search(text, span.start, span.end) for span in (left, right))
        for left, right in pairwise(spans[max(i - 1, 0) : i + 2])
    )


def _is_region(text: str, span: Span) -> bool:
    name = text[span.start : span.end]
    return span.type == "LOCATION" and (regions.is_state(name) or regions.is_country(name))


def _is_city(text: str, spans: Sequence[Span], i: int) -> bool:
    """A state's or country's name may be a town's, or part of one: Washington, DC; Kansas City."""
    span = spans[i]
    if (
        _stands_before(_PLACE_BEFORE, text, span)
        or _PLACE_AFTER.match(text, span.end)
        or follows_title(text, span)
    ):
        return True
    code = _CODE_NEXT.match(text, span.end)
    if code and regions.is_state_code(code[1]):
        return True
    if i + 1 == len(spans) or text[span.end : spans[i + 1].start] not in (", ", " "):
        return False
    following = spans[i + 1]
    is_list = (
        i + 2 < len(spans)
        and _LIST_JOINT.fullmatch(text, following.end, spans[i + 2].start)
        and regions.is_state(text[spans[i + 2].start : spans[i + 2].end])
    )
    return regions.is_state(text[following.start : following.end]) and not is_list


def _is_fragment(text: str, span: Span) -> bool:
    """Whether the span is glued into a longer number or code."""
    return _stands_before(_CODE_BEFORE, text, span) or _CODE_AFTER.match(text, span.end) is not None


def _stands_before(pattern: re.Pattern[str], text: str, span: Span) -> bool:
    return pattern.search(text, max(span.start - _REACH, 0), span.start) is not None


def _without_punctuation(text: str, span: Span) -> tuple[int, int]:
    words = text[span.start : span.end]
    return span.end - len(words.lstrip(_EDGES)), span.start + len(words.rstrip(_EDGES))
