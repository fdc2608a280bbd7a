"""The form in which notes and cues are compared."""

import re
import unicodedata

Range = tuple[int, int]

split = re.compile(r"[a-z]+|0+|[^\s'\"]").findall

_BEYOND_LATIN_1 = re.compile("[^\0-\xff]")
_SYMBOLS = {
    **dict.fromkeys("•‣▪■●○◦►➢", "*"),
    **dict.fromkeys("☐□", "¤"),
    **dict.fromkeys("☑☒✓✔", "+"),
    "∅": "ø",
}
_PLAIN = bytes(
    ord("0" if character in "123456789" else unicodedata.normalize("NFD", character.lower())[0])
    for character in map(chr, range(256))
)
_HYPHEN = re.compile(r"-(?<=[a-z0]-)(?!ve\b)(?=[a-z0])")
_QUERY = re.compile(r"\?(?<![a-z0)?]\?)(?=\?{0,2} ?[a-z])\?*")
_LEADER = re.compile(r"\.\.\.\.+")
_MINUS = re.compile(r"-(?<=[,;] -)(?!ve\b)(?=[a-z])")
# Without its accent, Spanish "yes" would read as "if".
_YES = re.compile(r"[íÍ]\b(?<=\b[sS].)")


def fold(text: str) -> str:
    """As long as `text`: lower case, without accents or hyphens, and with 0 for every digit.

    Some forms get a token of their own: `¿` for the mark of "?gout", `ø` for the minus of "+cough, -fever",
    `=` for a row of dots, `nt` for "n't" and `sy` for "sí".
    """
    if not text.isascii():
        text = _BEYOND_LATIN_1.sub(lambda match: _SYMBOLS.get(match[0], "x"), _YES.sub("y", text))
    plain = text.encode("latin-1").translate(_PLAIN).decode("latin-1").replace("n't", " nt")
    plain = _LEADER.sub(lambda match: "=".ljust(len(match[0])), plain)
    return _QUERY.sub(lambda match: "¿".rjust(len(match[0])), _MINUS.sub("ø", _HYPHEN.sub(" ", plain)))
