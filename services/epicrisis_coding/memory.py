"""What a built-in system remembers of coded notes: hashes and vectors of phrases, and counts."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from epicrisis_coding.phrases import PhraseTable
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.search.vectors import VectorIndex, Vectors, save_vectors

_PHRASES, _CODES = "phrases.npz", "codes.npz"
_NEIGHBOURS = 8


class Counts(NamedTuple):
    """Of a phrase and a code, in notes."""

    labelled: int = 0
    """It was marked as the code's evidence."""
    seen: int = 0
    right: int = 0
    """It was seen, and the note has the code."""
    seen_apart: int = 0
    right_apart: int = 0


class Memory:
    def __init__(self, bundle: Bundle) -> None:
        self.phrases, self._vectors = PhraseTable.load(bundle.file(_PHRASES)), VectorIndex(bundle)
        with np.load(bundle.file(_CODES)) as arrays:
            self._examples = list(
                zip(arrays["examples"].astype(str).tolist(), arrays["counts"].tolist(), strict=True)
            )
            self._notes = dict(zip(bundle.manifest.labels, arrays["notes"].tolist(), strict=True))
        # Coders pass over some conditions more than others, whatever their wording.
        self._seen, self._right = Counter[str](), Counter[str]()
        used = self.phrases.counts[:, 1] > 0
        for code, row in zip(
            self.phrases.codes[used].astype(str).tolist(), self.phrases.counts[used].tolist(), strict=True
        ):
            counts = Counts._make(row)
            for group in (code, code[:3], code[0]):
                self._seen[group] += counts.seen
                self._right[group] += counts.right

    def near(self, vectors: Vectors) -> Iterator[tuple[int, str, float, int]]:
        """For the examples nearest to each vector: its place, their code, their likeness and their count."""
        found = self._vectors.near(vectors, _NEIGHBOURS)
        places = [place for place, rows in enumerate(found) for _ in rows]
        rows = [row for rows in found for row in rows]
        likeness = self._vectors.similarity(vectors[places], rows, None).tolist()
        for place, row, value in zip(places, rows, likeness, strict=True):
            code, count = self._examples[row]
            yield place, code, value, count

    def describe(self, code: str) -> dict[str, float]:
        return {
            "code_notes": math.log1p(self._notes.get(code, 0)),
            "code_is_known": code in self._notes,
            "code_seen": math.log1p(self._seen[code]),
            "code_precision": precision(self._right[code], self._seen[code]),
            "category_precision": precision(self._right[code[:3]], self._seen[code[:3]]),
            "chapter_precision": precision(self._right[code[0]], self._seen[code[0]]),
        }


def precision(right: int, seen: int) -> float:
    """Drawn towards a half, and centred there, so that no evidence is 0."""
    return (right + 0.5) / (seen + 1) - 0.5


def save_memory(
    draft: Bundle,
    phrases: Mapping[tuple[int, str], Counts],
    examples: Mapping[tuple[str, str], int],
    notes: Mapping[str, int],
    embedder: Embedder,
) -> None:
    """`examples` counts each wording with its code, and `notes` the notes that have each code."""
    folder: Path = draft.folder
    draft.manifest.labels = sorted(notes)
    PhraseTable.build(phrases).save(folder / _PHRASES)
    wordings, codes = zip(*examples, strict=True)
    save_vectors(folder, wordings, embedder.embed, most_for_exact=1000)
    np.savez_compressed(
        folder / _CODES,
        examples=np.array(codes, np.bytes_),
        counts=np.array(list(examples.values())),
        notes=np.array([notes[code] for code in draft.manifest.labels]),
    )
