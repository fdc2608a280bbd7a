"""The notes that a coder learns from and is tuned on."""

import hashlib
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Self

import numpy as np
from scipy import sparse

from epicrisis_shared.bundle import DataCredit
from epicrisis_shared.errors import DataError
from epicrisis_shared.files import fault
from epicrisis_shared.language import guess_language
from epicrisis_shared.text import normalize
from epicrisis_training.coder.notes import CodedNote, read_all
from epicrisis_training.coder.recipe import Recipe
from epicrisis_training.coder.titles import CodeTable
from epicrisis_training.recipe import Source

# Guesses are sometimes wrong, so a few notes do not make a language.
_LEAST_LANGUAGE_SHARE = 0.1


@dataclass(frozen=True)
class Dataset:
    train: list[CodedNote]
    dev: list[CodedNote]
    labels: list[str]
    table: CodeTable
    credits: Sequence[DataCredit]

    @classmethod
    def build(
        cls,
        train: Sequence[CodedNote],
        dev: Sequence[CodedNote] = (),
        table: CodeTable | None = None,
        credits: Sequence[DataCredit] = (),
    ) -> Self:
        """Normalises the texts, and does not learn from a dev note or its translation."""
        train, dev = ([n._replace(text=normalize(n.text).text) for n in part] for part in (train, dev))
        held = {key for note in dev for key in (note.text, _case(note))}
        train = [note for note in train if note.text.strip() and held.isdisjoint((note.text, _case(note)))]
        if not (labels := sorted({code for note in train for code in note.codes})):
            raise DataError("No notes with codes are left to train on, once the dev notes are taken out.")
        if dev and {code for note in dev for code in note.codes}.isdisjoint(labels):
            raise DataError(
                "The dev notes share no code with the training notes. Give more, or other, notes."
            )
        return cls(train, dev, labels, (table or CodeTable()).around(labels), credits)

    @classmethod
    def read(cls, recipe: Recipe, data: Sequence[Path], dev: Sequence[Path], titles: Path | None) -> Self:
        """Without `dev`, a share of the notes is held out."""
        notes, held = (read_all(paths, recipe.keep_case) for paths in (data, dev))
        table = CodeTable.read(titles, recipe.keep_case) if titles else None
        credits = [Source(path=path).credit for path in data]
        dataset = cls.build(notes, held or hold_out(notes, recipe.dev_share, recipe.seed), table, credits)
        if titles and not dataset.table.titles and not dataset.table.parents:
            raise fault(titles, None, "it has none of the notes' codes; spell them alike, dots included")
        return dataset

    @cached_property
    def with_titles(self) -> list[CodedNote]:
        """The training notes, and each title as one more note with its code."""
        titles = self.table.titles
        return self.train + [CodedNote(normalize(titles[c]).text, [c]) for c in self.labels if c in titles]

    def targets(self, notes: Sequence[CodedNote]) -> sparse.csr_array:
        """A row for each note and a column for each label."""
        columns = {label: n for n, label in enumerate(self.labels)}
        pairs = np.array([(n, columns[code]) for n, note in enumerate(notes) for code in set(note.codes)])
        return sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), (len(notes), len(columns)))

    def languages(self) -> list[str]:
        guesses = Counter(guess_language(note.text) for note in self.train if not note.language)
        common = {code for code, count in guesses.items() if count >= _LEAST_LANGUAGE_SHARE * guesses.total()}
        return sorted(common | {note.language for note in self.train if note.language})

    def fingerprint(self, recipe: Recipe) -> str:
        """Of all that decides the weights."""
        described = recipe.model_dump_json(exclude={"checkpoint_seconds", "name", "languages"})
        digest = hashlib.sha256(f"{described}{self.table}".encode())
        for note in self.train:
            digest.update(repr(note).encode())
        return digest.hexdigest()

    def describe(self) -> str:
        titled = sum(label in self.table.titles for label in self.labels)
        return (
            f"{len(self.train):,} notes to train on and {len(self.dev):,} to tune on. "
            f"{len(self.labels):,} codes, {titled:,} with a title."
        )


def hold_out(notes: Sequence[CodedNote], share: float, seed: int) -> list[CodedNote]:
    """A share of the notes, each with its translations."""
    cases = list(dict.fromkeys(note.id or note.text for note in notes))
    held = set(Random(seed).sample(cases, math.ceil(share * len(cases))))
    return [note for note in notes if (note.id or note.text) in held]


def _case(note: CodedNote) -> Hashable:
    """What a note shares with its translations. The id alone is too little: files may each count from 1."""
    return (note.id, frozenset(note.codes)) if note.id else note.text
