"""Coded notes as the built-in systems learn from them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from epicrisis_coding.phrases import phrase_hash
from epicrisis_coding.reading import Reading
from epicrisis_shared.notes.note import Note
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.spans import Span
from epicrisis_shared.text import normalize
from epicrisis_training.coder.notes import read_notes
from epicrisis_training.corpora import read_corpus
from epicrisis_training.documents import Link
from epicrisis_training.systems.recipe import System

Tag = Callable[[str, str], list[Span]]
"""From a text and its language, to its mentions of one type."""

_LIKE_ORIGINAL, _LIKE_TITLE, _MOST_WORDS = 0.7, 0.85, 4


class Labelled(NamedTuple):
    """A phrase that stands for a code."""

    code: str
    hash: int
    wording: str
    words: range = range(0)


@dataclass
class Lesson:
    reading: Reading
    codes: frozenset[str]
    """A note and its translation are known by having the same."""
    phrases: list[Labelled] = field(default_factory=list)


def read_lessons(system: System, root: Path, tag: Tag, is_code: Callable[[str], object]) -> Iterator[Lesson]:
    """Without the codes that the system lacks, such as those of an earlier edition."""
    for corpus in system.mentions:
        for document in (each.normalized() for each in read_corpus(corpus.locate(root), corpus.format)):
            random = Random(document.text)
            shown = [span for span in tag(document.text, "es") if random.random() >= system.hide]
            reading = Reading(document.text, "es", shown)
            phrases = [
                each for link in document.links for each in _labelled(link, reading) if is_code(each.code)
            ]
            yield Lesson(reading, frozenset(each.code for each in phrases), phrases)
    for source in system.notes:
        for note in read_notes(source.locate(root)):
            text, language = normalize(note.text).text, note.language or source.language or "en"
            yield Lesson(Reading(text, language, tag(text, language)), frozenset(filter(is_code, note.codes)))


def label_phrase(code: str, text: str, language: str) -> Labelled:
    note = Note(text, language)
    return Labelled(code, phrase_hash(note.keys, language), note.wording(range(len(note.keys))))


def find_evidence(lessons: Sequence[Lesson], title: Callable[[str], str], embedder: Embedder) -> None:
    """In notes without spans, labels the phrase most like a code's evidence in the original, or its title."""
    originals: dict[frozenset[str], list[Labelled]] = defaultdict(list)
    for lesson in lessons:
        originals[lesson.codes] += lesson.phrases
    for lesson in (each for each in lessons if each.codes and not each.phrases):
        reading, runs = lesson.reading, lesson.reading.runs(lesson.reading.whole)
        short = [range(start, stop) for start, stop in runs.edges.tolist() if stop - start <= _MOST_WORDS]
        options = {reading.note.wording(words): words for words in (*short, *reading.mentions)}
        known = [(each.code, each.wording) for each in originals[lesson.codes]]
        targets = list(dict.fromkeys(known or [(code, title(code)) for code in sorted(lesson.codes)]))
        wordings = list(options)
        likeness = embedder.embed([text for _, text in targets]) @ embedder.embed(wordings).T
        for (code, _), row in zip(targets, likeness, strict=True):
            if row.max() >= (_LIKE_ORIGINAL if known else _LIKE_TITLE):
                words = options[wording := wordings[np.argmax(row)]]
                lesson.phrases.append(Labelled(code, reading.hash((words,)), wording, words))


def _labelled(link: Link, reading: Reading) -> Iterator[Labelled]:
    note, words = reading.note, reading.note.words_in(link.start, link.end)
    is_whole = words and note.text[link.start : link.end].split() == link.text.split()
    for code in link.ids:
        if is_whole:
            yield Labelled(code, reading.hash((words,)), note.wording(words), words)
        else:
            yield label_phrase(code, link.text, reading.language)
