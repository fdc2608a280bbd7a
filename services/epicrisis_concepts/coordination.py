"""The phrases that a coordination stands for: "breast and ovarian cancer", "cleft lip or palate"."""

from collections.abc import Iterator

from epicrisis_shared.notes.boundaries import CONJUNCTIONS, JOINTS
from epicrisis_shared.notes.note import Note, Phrase

_LONGEST_CONJUNCT, _MOST_CONJUNCTS = 3, 6


def conjuncts_beside(note: Note, whole: range) -> Iterator[Phrase]:
    """Items listed before a complete phrase, with its end, and items listed after it, with its start."""
    if len(whole) < 2:
        return
    for step, edge in ((-1, whole.start - 1), (1, whole.stop)):
        for items in _listed(note, edge, step):
            for item in items:
                for cut in range(1, len(whole)):
                    yield Phrase((*item, *whole[cut:]) if step < 0 else (*whole[:cut], *item), item)


def parts_of(note: Note, span: range) -> Iterator[Phrase]:
    """The readings of a span that may be a list: each item alone, and with what the outer items share."""
    joints = [word for word in span if note.keys[word] in JOINTS]
    edges = zip([span.start - 1, *joints], [*joints, span.stop], strict=True)
    items = [range(before + 1, after) for before, after in edges if after - before > 1]
    if len(items) < 2 or len(items) > _MOST_CONJUNCTS:
        return
    head, tail = items[0], items[-1]
    for item in items:
        # A lone word before the end is mostly an adjective, and only like a name.
        if len(item) > 1 or item == tail:
            yield Phrase(item, item)
        if item != tail:
            yield from (
                Phrase((*item, *tail[cut:]), item) for cut in range(1, min(len(tail), _LONGEST_CONJUNCT))
            )
        if item != head:
            yield from (
                Phrase((*head[:-cut], *item), item) for cut in range(1, min(len(head), _LONGEST_CONJUNCT))
            )


def _listed(note: Note, word: int, step: int) -> Iterator[list[range]]:
    """Going one way from a phrase, the words that each next item may have."""
    keys, joined = note.keys, False
    items: list[list[range]] = []
    while len(items) < _MOST_CONJUNCTS and 0 <= word < len(keys) and keys[word] in JOINTS:
        while 0 <= word < len(keys) and keys[word] in JOINTS:
            joined |= keys[word] in CONJUNCTIONS
            word += step
        if step < 0 and not joined:
            return
        first = word
        sizes: list[range] = []
        while len(sizes) < _LONGEST_CONJUNCT and note.is_word(word) and keys[word] not in JOINTS:
            sizes.append(range(min(first, word), max(first, word) + 1))
            word += step
        items.append(sizes)
        if joined:
            yield from items
            items = [[] for _ in items]
