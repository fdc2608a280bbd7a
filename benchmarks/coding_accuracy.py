"""Accuracy of `/codes` with the default bundles. Prints Markdown.

The assessments beside this script are invented and model-labelled. `forbidden` counts assigned codes in the
categories that an assessment lists as wrong. CANTEMIST's mentions must match in both offsets.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from timing import Row, print_table

from epicrisis import Code, Pipeline
from epicrisis_training.coder.notes import CodedNote, read_notes
from epicrisis_training.coder.scoring import DEPTH, score_rankings
from epicrisis_training.corpora import read_corpus

ASSESSMENTS = Path(__file__).with_name("assessments")
NOT_MENTIONS = ("low_score", "other_reading")


def f1(pairs: Iterable[tuple[set, set]]) -> str:
    counts = [(2 * len(found & gold), len(found) + len(gold)) for found, gold in pairs]
    return f"{sum(right for right, _ in counts) / sum(both for _, both in counts):.3f}"


def score(title: str, notes: list[CodedNote], replies: list[list[Code]]) -> Row:
    scores = score_rankings(notes, [[(c.code, c.score, c.assigned) for c in codes] for codes in replies])
    figures = scores.map, scores.micro_precision, scores.micro_recall, scores.micro_f1
    return title, str(len(notes)), *(f"{figure:.3f}" for figure in figures)


def code(epicrisis: Pipeline, text: str, language: str | None, system: str = "icd-10-cm") -> list[Code]:
    return epicrisis.codes(text, language=language, system=system, top_k=DEPTH).codes


def codiesp(epicrisis: Pipeline, folder: Path) -> Iterator[Row]:
    for language, texts in (("es", "text_files"), ("en", "text_files_en")):
        notes = read_notes(folder / texts)
        yield *score(f"CodiEsp, {language}", notes, [code(epicrisis, n.text, language) for n in notes]), ""


def assessments(epicrisis: Pipeline, path: Path) -> Iterator[Row]:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for language in ("en", "es"):
        own = [case for case in cases if case["language"] == language]
        replies = [code(epicrisis, case["text"], language) for case in own]
        pairs = zip(own, replies, strict=True)
        forbidden = sum(
            c.assigned and c.code[:3] in case["not_codes"] for case, codes in pairs for c in codes
        )
        notes = [CodedNote(case["text"], case["codes"]) for case in own]
        yield *score(f"Assessments, {language}", notes, replies), f"{forbidden} forbidden"


def cantemist(epicrisis: Pipeline, folder: Path) -> Iterator[Row]:
    documents = read_corpus(folder, "cantemist")
    replies = [code(epicrisis, document.text, "es", "icd-o-3") for document in documents]
    gold = [{(link.start, link.end, link.ids[0]) for link in document.links} for document in documents]
    found = [
        {(e.start, e.end, c.code) for c in codes if c.reason not in NOT_MENTIONS for e in c.evidence}
        for codes in replies
    ]
    tagged = [
        {
            (each.start, each.end)
            for each in epicrisis.mentions(document.text, language="es").mentions
            if each.type == "morphology"
        }
        for document in documents
    ]
    spans, evidence = ([{each[:2] for each in own} for own in side] for side in (gold, found))
    notes = [
        CodedNote(d.text, sorted({each[2] for each in own})) for d, own in zip(documents, gold, strict=True)
    ]
    yield (
        *score("CANTEMIST", notes, replies),
        f"mentions' F1: the tagger's {f1(zip(tagged, spans, strict=True))}, the evidence's "
        f"{f1(zip(evidence, spans, strict=True))}, with their code {f1(zip(found, gold, strict=True))}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--corpora", type=Path, required=True, help="holds codiesp and cantemist")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    arguments = parser.parse_args()
    own, reports = {"dev": ("development", "dev-set2"), "test": ("held-out", "test-set")}[arguments.split]
    with Pipeline() as epicrisis:
        print_table(
            [
                ("Notes", "Count", "MAP", "Precision", "Recall", "F1", ""),
                *assessments(epicrisis, ASSESSMENTS / f"{own}.jsonl"),
                *codiesp(epicrisis, arguments.corpora / "codiesp" / arguments.split),
                *cantemist(epicrisis, arguments.corpora / "cantemist" / reports / "cantemist-norm"),
            ]
        )


if __name__ == "__main__":
    main()
