"""ICD-10 groups for German animal-study summaries, with no training: micro F1 on nts-icd.

The terminology is the 230 German group titles, indexed with a multilingual embedder. A group counts with
those that contain it, as in the labels. Only test texts are public, so the first quarter of them chooses the
threshold and the rest is scored.
"""

import argparse
import csv
import json
from pathlib import Path

from epicrisis import Pipeline
from epicrisis_training.index_command import index

THRESHOLDS = [n / 100 for n in range(60, 100, 4)]
CHAPTER_STARTS = {
    "I": "A00", "II": "C00", "III": "D50", "IV": "E00", "V": "F00", "VI": "G00", "VII": "H00", "VIII": "H60",
    "IX": "I00", "X": "J00", "XI": "K00", "XII": "L00", "XIII": "M00", "XIV": "N00", "XV": "O00",
    "XVI": "P00", "XVII": "Q00", "XVIII": "R00", "XIX": "S00", "XXII": "U00", "XX": "V01", "XXI": "Z00",
}  # fmt: skip

Scored = tuple[list[tuple[float, set[str]]], set[str]]


def with_ancestors(code: str, codes: list[str]) -> set[str]:
    if code in CHAPTER_STARTS:
        return {code}
    chapter = [name for name, start in CHAPTER_STARTS.items() if start <= code[:3]][-1]
    return {
        chapter,
        *(other for other in codes if "-" in other and other[:3] <= code[:3] and code[4:] <= other[4:]),
    }


def f1(documents: list[Scored], threshold: float) -> float:
    right = total = 0
    for matches, gold in documents:
        found = {code for score, codes in matches if score >= threshold for code in codes}
        right += 2 * len(found & gold)
        total += len(found) + len(gold)
    return right / total


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="the folder of nts-icd")
    parser.add_argument("--embedder", type=Path, required=True, help="a bundle from `epicrisis export`")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the index")
    parser.add_argument(
        "--sections", type=int, default=6, help="how many of each summary to read; the title is the first"
    )
    arguments = parser.parse_args()
    corpus, work = arguments.corpus, arguments.work
    titles = rows(corpus / "codes_and_titles_de.txt")
    work.mkdir(parents=True, exist_ok=True)
    with (work / "groups.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "id"), *titles])
    index(work / "groups.csv", work / "groups", embedder=arguments.embedder)

    pipeline, codes = Pipeline([work / "groups"]), [code for _, code in titles]
    labels = {id: set(found.split("|")) for id, found in rows(corpus / "anns_test.txt")}
    documents: list[Scored] = []
    for summary in map(json.loads, (corpus / "test_docs.jsonl").read_bytes().splitlines()):
        text = "\n\n".join(summary["text_de"].split("<SECTION>")[: arguments.sections])
        reply = pipeline.concepts(text, language="de", terminologies=["groups"], threshold=THRESHOLDS[0])
        matches = [(each.score, with_ancestors(each.id, codes)) for each in reply.concepts]
        documents.append((matches, labels.get(summary["id"], set())))
    dev, test = documents[: len(documents) // 4], documents[len(documents) // 4 :]
    threshold = max(THRESHOLDS, key=lambda each: f1(dev, each))
    print(f"Threshold {threshold}: F1 {f1(dev, threshold):.3f} on the {len(dev)} summaries that chose it.")
    print(f"F1 {f1(test, threshold):.3f} on the other {len(test)}.")


if __name__ == "__main__":
    main()
