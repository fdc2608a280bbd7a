"""Refuses documents that are not plain text: the detectors would read past their identifiers."""

import re

from epicrisis_shared.errors import UnsupportedFormatError

_HL7_SEGMENT = re.compile(r"(?:MSH|FHS|BHS)[^\w\s]\^~\\|\bPID\|\d{0,4}\|[^|\n]{0,200}\|[^|\n]{0,200}\|")
_SEGMENT_NAMES = ("MSH", "FHS", "BHS", "PID|")
_RTF = "{\\rtf"
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]+={0,2}")
_LEAST_ALONE = 24
_LEAST_PADDED = 16
_LEAST_EMBEDDED = 200
_LEAST_LINE = 60
_DATA_URI = ";base64,"
_CASE_CHANGE = re.compile(r"[a-z0-9](?=[A-Z])")
# Encoded text changes case about every fourth character; run-together words and hex do so less.
_LEAST_CASE_CHANGES = 1 / 8


def check_plain_text(text: str) -> None:
    """Takes the normalised text, so that neither escapes nor a byte order mark disguise a format."""
    if _is_hl7(text):
        raise UnsupportedFormatError(
            "The text is an HL7 v2 message. Send the note that it carries (OBX-5, NTE-3) as plain text."
        )
    if _RTF in text:
        raise UnsupportedFormatError("The text is or holds RTF. Convert it to plain text first.")
    if _DATA_URI in text or _holds_base64(text):
        raise UnsupportedFormatError("The text is or holds base64. Decode it and send plain text.")


def _is_hl7(text: str) -> bool:
    return any(name in text for name in _SEGMENT_NAMES) and bool(_HL7_SEGMENT.search(text))


def _holds_base64(text: str) -> bool:
    tokens = text.split()
    runs = (run for token in tokens if len(token) >= _LEAST_LINE for run in _BASE64.findall(token))
    lines = [run for run in runs if len(run) >= _LEAST_LINE and _is_base64(run)]
    if sum(map(len, lines)) >= _LEAST_EMBEDDED:
        return True
    if len(tokens) == 1:
        least = _LEAST_PADDED if tokens[0].endswith("=") else _LEAST_ALONE
        return len(tokens[0]) >= least and _is_base64(tokens[0])
    # The last line of a wrapped block may be short.
    wrapped = len(lines) >= len(tokens) - 1 > 0 and lines[0] == tokens[0] and _BASE64.fullmatch(tokens[-1])
    return bool(wrapped)


def _is_base64(token: str) -> bool:
    return (
        _BASE64.fullmatch(token) is not None
        and not token.isupper()
        and len(_CASE_CHANGE.findall(token)) >= len(token) * _LEAST_CASE_CHANGES
    )
