"""Measures any coder on coded notes, and writes what it ranked as the shared tasks take it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from epicrisis_coding.classifiers import Classifier
from epicrisis_shared.errors import DataError
from epicrisis_shared.files import cannot
from epicrisis_shared.text import normalize
from epicrisis_training.coder.notes import CodedNote
from epicrisis_training.coder.scoring import DEPTH, CodingScores, Ranking, rank, score_rankings

Ranker = Callable[[str, str | None], Ranking]
"""From a note as written, and its language if that is stated, to (code, score, assigned), best first."""


def ranker_of(classifier: Classifier) -> Ranker:
    labels, threshold = classifier.manifest.labels, classifier.threshold
    return lambda text, language: rank(classifier.classify(normalize(text).text), labels, threshold)


def evaluate_coder(
    ranker: Ranker, notes: Sequence[CodedNote], submission: Path | None = None
) -> CodingScores:
    """A submission has a note's id, a tab and a code on each line, in order of rank, without a header."""
    if submission:
        _check_ids(notes)
    rankings = [ranker(note.text, note.language)[:DEPTH] for note in notes]
    if submission:
        pairs = zip(notes, rankings, strict=True)
        lines = "".join(f"{note.id}\t{code}\n" for note, ranking in pairs for code, _, _ in ranking)
        with cannot(f"write {submission}"):
            submission.write_text(lines, encoding="utf-8", newline="")
    return score_rankings(notes, rankings)


def _check_ids(notes: Sequence[CodedNote]) -> None:
    ids = {note.id for note in notes}
    if not all(id and id.isprintable() for id in ids):
        raise DataError("A submission names each note, so each needs an `id` without tabs or line breaks.")
    if len(ids) < len(notes):
        raise DataError("Some notes share an id, as translations do. For a submission, give one of each.")
