"""Where a phrase, the items of a list, a line and a sentence end."""

from functools import cache

import stopwordsiso

from epicrisis_shared.search.keys import word_key, word_keys

CONJUNCTIONS = word_keys("and or nor y ni o und oder et")
JOINTS = CONJUNCTIONS | word_keys(",")
_NOT_STOP_WORDS = word_keys(
    "back big front full high large left long low lower open right short side small upper"
)
"""Lists of stop words hold these, but they name or place a finding."""

SHORTEST_WRAPPED_LINE = 45
"""In characters. A shorter line was ended on purpose."""

_LETTERED = "vitamin vitamina hepatitis hep influenza protein factor type tipo group grupo stage grade class"
STOP_AFTER_LETTER = (
    rf"\.(?=\s)(?:(?i:{'|'.join(rf'(?<={word} \w\.)' for word in _LETTERED.split())})"
    r"|(?<=\b[^\WCEHKMNPS]\.)(?=\s\s?[A-Z]))"
)
"""Ends a sentence after "vitamin D" or "on the R", but not after the initial of a germ."""


@cache
def stop_keys(language: str) -> frozenset[str]:
    return frozenset(map(word_key, stopwordsiso.stopwords(language))) - _NOT_STOP_WORDS
