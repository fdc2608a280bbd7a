"""Precision and recall of each context flag on labelled notes, and the speed. Prints Markdown.

A file is named for its language, as in `held-out.en.txt`. It holds notes with a line of `====` between them.
A mention is written `{flags:text}`, with a letter for each flag that holds: n negated, u uncertain,
h historical, c hypothetical (conditional), f family, or `_` for none.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from time import process_time

from epicrisis_shared.notes.context import Flags, find_flags
from epicrisis_training.corpora import marked
from epicrisis_training.documents import Document

LETTERS = dict(zip(Flags._fields, "nuhcf", strict=True))
ROUNDS = 20


def predict(note: Document, language: str) -> list[Flags]:
    flags = find_flags(note.text, [(span.start, span.end) for span in note.spans], language)
    if flags is None:
        raise SystemExit(f"There are no cues for `{language}`. Name the file as in held-out.en.txt.")
    return flags


def count(notes: Sequence[Document], language: str, show_errors: bool) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for note in notes:
        for span, flags in zip(note.spans, predict(note, language), strict=True):
            found = {name for name in LETTERS if getattr(flags, name)}
            labelled = {name for name, letter in LETTERS.items() if letter in span.type}
            counts.update((name, "found") for name in found)
            counts.update((name, "labelled") for name in labelled)
            counts.update((name, "right") for name in found & labelled)
            counts["all", "labelled"] += 1
            counts["all", "right"] += found == labelled
            if show_errors and found != labelled:
                before, after = note.text[: span.start][-70:], note.text[span.end :][:40]
                shown = f"{before}{{{span.type}:{note.text[span.start : span.end]}}}{after}"
                print(f"{sorted(found)} for {shown!r}")
    return counts


def microseconds_a_character(notes: Sequence[Document], language: str) -> float:
    def one_round() -> float:
        start = process_time()
        for note in notes:
            predict(note, language)
        return process_time() - start

    return 1e6 * min(one_round() for _ in range(ROUNDS)) / sum(len(note.text) for note in notes)


def report(path: Path, show_errors: bool) -> None:
    language = Path(path.stem).suffix[1:]
    notes = [note.normalized() for note in marked.read(path)]
    counts = count(notes, language, show_errors)
    print(f"\n## {path.name}\n\n| Flag | Labelled | Precision | Recall |\n|---|---|---|---|")
    for name in LETTERS:
        right, found, labelled = (counts[name, key] for key in ("right", "found", "labelled"))
        print(f"| {name} | {labelled} | {right / max(found, 1):.2f} | {right / max(labelled, 1):.2f} |")
    mentions = counts["all", "labelled"]
    spacing = sum(len(note.text) for note in notes) / max(mentions, 1)
    print(f"\nAll five flags are right for {counts['all', 'right']} of {mentions} mentions.")
    speed = microseconds_a_character(notes, language)
    print(f"{speed:.2f} microseconds a character, with a mention every {spacing:.0f} characters.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    held_out = sorted((Path(__file__).parent / "context").glob("held-out.*.txt"))
    parser.add_argument("files", type=Path, nargs="*", default=held_out, help="default: the held-out sets")
    parser.add_argument("--errors", action="store_true", help="print each mention with a wrong flag")
    arguments = parser.parse_args()
    for path in arguments.files:
        report(path, arguments.errors)


if __name__ == "__main__":
    main()
