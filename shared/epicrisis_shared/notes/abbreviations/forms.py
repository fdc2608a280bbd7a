"""Where short forms stand in a text."""

from collections.abc import Iterable, Iterator

from epicrisis_shared.notes.abbreviations.lists import WORD


def lengths_by_first_word(forms: Iterable[str]) -> dict[str, set[int]]:
    """A form may be several words, as N/V is. Keeping only lengths bounds the work at each word of a text."""
    lengths: dict[str, set[int]] = {}
    for form in forms:
        for spelling in (form, f"{form}s"):
            lengths.setdefault(WORD.findall(spelling)[0].lower(), set()).add(len(spelling))
    return lengths


def candidates(text: str, lengths: dict[str, set[int]]) -> Iterator[tuple[int, int]]:
    """Runs of whole words that begin as a form does and have its length, the longest first at each start."""
    for word in WORD.finditer(text):
        if (first := word[0].lower()) in lengths:
            start = word.start()
            for length in sorted(lengths[first], reverse=True):
                end = start + length
                if end <= len(text) and not text[end : end + 1].isalnum():
                    yield start, end


def singular(form: str) -> str:
    """UTIs gives UTI, but Ms and has stay."""
    return form[:-1] if len(form) > 2 and form[-1] == "s" and form[-2].isupper() else form
