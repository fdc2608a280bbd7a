"""Notes that went through character recognition, which takes 0 for O and 1 for l."""

import re

# A number that holds the letters, or the digits inside a word. Not O2, 2l, HbA1c or T1N0.
_MISREAD = re.compile(
    r"(?P<number>\b(?=[\d/.-]{0,12}[Ol])(?=(?:[Ol/.-]{0,4}\d){2})[\dOl][\dOl/.-]{3,20}\b)"
    r"|(?<=[A-Za-z][a-z])[01]{1,2}(?=[a-z]{2})|(?<=[A-Z]{3})[01]{1,2}(?=[A-Z])"
)
_MIXED = re.compile(r"\d(?:(?<=[A-Za-z][01])|(?<=[Ol].)|(?=[/.-]?[Ol]))")
_AS_DIGITS, _AS_LETTERS = str.maketrans("Ol", "01"), str.maketrans("01", "ol")
_FEWEST_SLIPS = 2


def readings(text: str) -> list[str]:
    """If it looks scanned, an equally long copy with the slips undone; then the text."""
    repaired, slips = _MISREAD.subn(_repair, text) if _MIXED.search(text) else (text, 0)
    return [repaired, text] if slips >= _FEWEST_SLIPS and repaired != text else [text]


def _repair(match: re.Match[str]) -> str:
    if match["number"]:
        return match[0].translate(_AS_DIGITS)
    letters = match[0].translate(_AS_LETTERS)
    return letters.upper() if match.string[match.end()].isupper() else letters
