"""The plain copy of a text that detectors see, and the way back to the text as sent."""

import html
import html.entities
import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

_HL7_ESCAPE = re.compile(
    r"\\(?:[FSTREHN]|\.(?:br|fi|nf|ce)|\.(?:sp|in|ti|sk) ?[+-]?\d{0,3}"
    # The bytes of one character may be spread over several escapes.
    r"|X[89A-Fa-f][0-9A-Fa-f](?:\\\\X[89ABab][0-9A-Fa-f]){1,3}|X(?:[0-9A-Fa-f]{2})++)\\"
)
_HL7_MEANINGS = {
    "F": "|", "S": "^", "T": "&", "R": "~", "E": "\\", ".br": "\n", ".sp": "\n", ".ce": "\n", ".sk": " ",
}  # fmt: skip
_HTML_ENTITY = re.compile(
    r"&(?:amp;|#0*38;)*(#[0-9]{1,8};?|#[xX][0-9A-Fa-f]{1,8};?|[A-Za-z][A-Za-z0-9]{1,31};|nbsp)"
)
# NFKC would run ordinals, exponents and fractions into their neighbours: 1½ must not read 11/2.
_UNUSUAL = re.compile(r"\r\n|[^\t\n -~ªº°²³¹¼-ı⁰⁴-⁹⅐-⅞™]")
_ACCENT = re.compile("[\u0300-\u036f]")
_ACCENTED_LETTER = re.compile("[^\u0300-\u036f][\u0300-\u036f]{1,8}")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

_LOOK_ALIKES = {
    **dict.fromkeys(["\r\n", *"\r\v\f\x85\u2028\u2029"], "\n"),
    **dict.fromkeys("‘’‚‛′´ʼʹ", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("−⁃˗", "-"),
    **dict.fromkeys("⁄∕", "/"),
    **dict.fromkeys(["\0", "\u034f", "\u3164", *map(chr, range(0xFE00, 0xFE10))], ""),
}
_BY_CATEGORY = {"Cf": "", "Cc": " ", "Zs": " ", "Pd": "-", "Cs": "\ufffd"}
_LONGEST_EXPANSION = 3


@dataclass(frozen=True)
class _Edits:
    """Where the stretches lie that one pass replaced, on one side of that pass."""

    starts: array[int] = field(default_factory=lambda: array("q"))
    ends: array[int] = field(default_factory=lambda: array("q"))

    def add(self, start: int, end: int) -> None:
        self.starts.append(start)
        self.ends.append(end)

    def carry(self, start: int, end: int, other: _Edits) -> tuple[int, int]:
        """The same range on the other side. It takes in the whole of any edit that it cuts."""
        if (i := bisect_right(self.starts, start) - 1) >= 0:
            start = other.starts[i] if start < self.ends[i] else other.ends[i] + start - self.ends[i]
        if (i := bisect_left(self.starts, end) - 1) >= 0:
            end = other.ends[i] + max(end - self.ends[i], 0)
        return start, max(start, end)


@dataclass(frozen=True)
class NormalizedText:
    text: str = field(repr=False)
    _passes: tuple[tuple[_Edits, _Edits], ...] = field(default=(), repr=False)

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        """The range of the text as sent that `text[start:end]` came from."""
        for before, after in reversed(self._passes):
            start, end = after.carry(start, end, before)
        return start, end

    def from_original(self, start: int, end: int) -> tuple[int, int]:
        """The range of `text` that a range of the text as sent became. It is empty if that was dropped."""
        for before, after in self._passes:
            start, end = before.carry(start, end, after)
        return start, end

    def _substitute(
        self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]
    ) -> NormalizedText:
        before, after = _Edits(), _Edits()
        growth = 0

        def record(match: re.Match[str]) -> str:
            nonlocal growth
            new = replace(match)
            start, end = match.span()
            if new != match[0] and not end - start == len(new) == 1:
                before.add(start, end)
                after.add(start + growth, start + growth + len(new))
                growth += len(new) - (end - start)
            return new

        text = pattern.sub(record, self.text)
        return NormalizedText(text, (*self._passes, (before, after)) if before.starts else self._passes)


def normalize(text: str) -> NormalizedText:
    """Decodes HL7 v2 escapes and HTML entities, makes look-alikes plain and drops invisible characters."""
    copy = NormalizedText(text)
    if "\\" in copy.text:
        copy = copy._substitute(_HL7_ESCAPE, _decode_hl7)
    if "&" in copy.text:
        copy = copy._substitute(_HTML_ENTITY, _decode_entity)
    copy = copy._substitute(_UNUSUAL, lambda match: _plain(match[0]))
    if not copy.text.isascii() and _ACCENT.search(copy.text):
        copy = copy._substitute(_ACCENTED_LETTER, _compose)
    return copy


def utf16_offsets(text: str) -> Callable[[int], int]:
    """A function from an offset in code points to the same offset in UTF-16 code units."""
    astral = array("q", (match.start() for match in _ASTRAL.finditer(text)))
    return lambda offset: offset + bisect_left(astral, offset)


def _decode_hl7(match: re.Match[str]) -> str:
    code = match[0][1:-1]
    if code.startswith("X"):
        raw = bytes.fromhex(code[1:].replace("\\\\X", ""))
        # The character set is named in the message's header, which a note no longer has.
        try:
            return raw.decode()
        except UnicodeDecodeError:
            return raw.decode("latin-1")
    return _HL7_MEANINGS.get(code[:3], "")


def _decode_entity(match: re.Match[str]) -> str:
    name = match[1]
    return html.unescape(f"&{name}") if name.startswith("#") else html.entities.html5.get(name, match[0])


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    if category in _BY_CATEGORY:
        return _BY_CATEGORY[category]
    if category == "Nd":
        return str(unicodedata.decimal(character))
    compatible = unicodedata.normalize("NFKC", character)
    if compatible == character or len(compatible) > _LONGEST_EXPANSION:
        return character
    return "".join(map(_plain, compatible))


def _compose(match: re.Match[str]) -> str:
    """Marks that compose with nothing, such as a strike-through, would only split the word."""
    return _ACCENT.sub("", unicodedata.normalize("NFC", match[0]))
