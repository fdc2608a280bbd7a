"""What the words in and around a phrase say about its diagnosis."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from epicrisis_coding.icd.marks import SIDES, Marks, listed, marks_of
from epicrisis_coding.reading import DENIALS, Parts, Reading
from epicrisis_shared.notes.boundaries import CONJUNCTIONS
from epicrisis_shared.search.keys import word_key, word_keys

_SCALES, _TURNS, _FOLLOW_UPS = listed("scales"), listed("turns") | DENIALS, listed("follow_ups")
_ENCOUNTERS, _SUBSEQUENT = listed("encounters"), marks_of(word_keys("subsequent"))
_AFTER_DENIAL, _HANDED = word_keys(", with con"), word_key("handed")
_NUMERAL = re.compile(r"\d.*|(?:i{1,3}|iv|v)[ab]? ")
_REACH_BEFORE, _REACH_AFTER, _REACH_IN_SENTENCE = 6, 10, 20


def marks_around(reading: Reading, parts: Parts) -> Marks:
    """Short of the next mention or denial. The kind of encounter may stand anywhere in the sentence."""
    keys = reading.note.keys
    first, last = min(words.start for words in parts), max(words.stop for words in parts) - 1
    words = [
        word
        for word in chain(
            _reach(reading, first, -1),
            _affirmed(reading, [*range(first, last + 1), *_reach(reading, last, 1)]),
        )
        if first <= word <= last or not _NUMERAL.fullmatch(keys[word]) or _is_grade(reading, word, last)
    ]
    said = marks_of(keys[word] for word in words)
    sentence = sentence_around(reading, first)
    if not _ENCOUNTERS.isdisjoint(keys[sentence.start : sentence.stop]):
        said |= marks_of(keys[word] for word in _affirmed(reading, sentence) if keys[word] in _ENCOUNTERS)
    # After the diagnosis, a follow-up is the plan.
    if not _FOLLOW_UPS.isdisjoint(keys[sentence.start : first]):
        said |= _SUBSEQUENT
    return said - SIDES | _side(reading, words, parts[-1]) if said & SIDES else said


def sentence_around(reading: Reading, word: int) -> range:
    whole = reading.sentence_of(word)
    return range(max(whole.start, word - _REACH_IN_SENTENCE), min(whole.stop, word + _REACH_IN_SENTENCE))


def _is_grade(reading: Reading, word: int, last: int) -> bool:
    """Most numbers are doses or results, but not those of "stage 3", "CKD 3b" or "CKD 4,"."""
    keys = reading.note.keys
    is_bare = keys[word][-2].isalpha() or not (
        reading.note.is_word(word + 1) or keys[word + 1 : word + 2] == [") "]
    )
    return keys[word - 1] in _SCALES or (word == last + 1 and is_bare)


def _side(reading: Reading, words: Iterable[int], site: range) -> Marks:
    """The nearest counts, as in "left knee and right hip". "Left and right" is bilateral."""
    keys = reading.note.keys
    sides = {
        word: marks
        for word in words
        if (marks := marks_of([keys[word]]) & SIDES) and keys[word + 1 : word + 2] != [_HANDED]
    }
    if not sides:
        return Marks()
    nearest = min(sides, key=lambda word: (max(site.start - word, word - site.stop + 1, 0), word))
    is_paired = any(
        sides.get(nearest + 2 * step, sides[nearest]) != sides[nearest]
        and keys[nearest + step] in CONJUNCTIONS
        for step in (-1, 1)
    )
    return marks_of(word_keys("bilateral")) if is_paired else sides[nearest]


def _affirmed(reading: Reading, words: Iterable[int]) -> Iterator[int]:
    """A name may hold a denial of its own: "migraine without aura, intractable"."""
    is_denied = False
    for word in words:
        key = reading.note.keys[word]
        is_denied = key in DENIALS or (is_denied and key not in _AFTER_DENIAL)
        if not is_denied:
            yield word


def _reach(reading: Reading, edge: int, step: int) -> list[int]:
    """What follows a comma or "and" counts only if it holds no mention of its own: "asthma, mild"."""
    keys, own, sentence = reading.note.keys, reading.mention_at[edge], reading.sentence_of(edge)
    words: list[int] = []
    sure = None
    for word in range(edge + step, edge + step * (1 + (_REACH_AFTER if step > 0 else _REACH_BEFORE)), step):
        if word not in sentence or keys[word] in _TURNS:
            break
        if reading.mention_at[word] not in (None, own):
            return words[:sure]
        if not reading.note.is_word(word) or keys[word] in CONJUNCTIONS:
            if step < 0 and keys[word] not in CONJUNCTIONS:
                break
            sure = len(words)
        words.append(word)
    return words
