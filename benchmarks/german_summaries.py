"""ICD-10 groups for German animal-study summaries, with no training: micro F1 on nts-icd.

The terminology is the 230 German group titles, indexed with a multilingual embedder. In a second run, each
group also gets the English names of its disease categories in ICD-10-CM. A group counts with those that
contain it, as in the labels. Only test texts are public, so the first quarter of them chooses the threshold
and the rest is scored.
"""

import argparse
import csv
import json
from collections.abc import Iterator
from pathlib import Path

from epicrisis import Pipeline
from epicrisis_concepts.sources.packaged import PACKAGED
from epicrisis_training.index_command import index

SECTIONS = 2  # The title and the aim. The rest describes the animals.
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


def category_names(groups: list[str]) -> Iterator[list[str]]:
    """Each goes to the narrowest group that holds its category."""
    for entry in PACKAGED["icd-10-cm"]().entries:
        if len(entry.id) == 3 and entry.id < "R":
            holders = [group for group in groups if "-" in group and group[:3] <= entry.id <= group[4:]]
            for group in sorted(holders, key=lambda group: len(with_ancestors(group, groups)))[-1:]:
                yield from ([name, group] for name in entry.names)


def find(corpus: Path, terminology: Path, groups: list[str]) -> Iterator[Scored]:
    pipeline = Pipeline([terminology])
    labels = {id: set(found.split("|")) for id, found in rows(corpus / "anns_test.txt")}
    for summary in map(json.loads, (corpus / "test_docs.jsonl").read_bytes().splitlines()):
        text = "\n\n".join(summary["text_de"].split("<SECTION>")[:SECTIONS])
        reply = pipeline.concepts(
            text, language="de", terminologies=[terminology.name], threshold=THRESHOLDS[0]
        )
        matches = [(each.score, with_ancestors(each.id, groups)) for each in reply.concepts]
        yield matches, labels.get(summary["id"], set())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="the folder of nts-icd")
    parser.add_argument("--embedder", type=Path, required=True, help="a bundle from `epicrisis export`")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the indexes")
    arguments = parser.parse_args()
    corpus, work = arguments.corpus, arguments.work
    titles = rows(corpus / "codes_and_titles_de.txt")
    groups = [code for _, code in titles]
    work.mkdir(parents=True, exist_ok=True)
    for name, names in {"titles": titles, "categories": [*titles, *category_names(groups)]}.items():
        with (work / "names.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("name", "id"), *names])
        index(work / "names.csv", work / name, embedder=arguments.embedder)
        documents = list(find(corpus, work / name, groups))
        dev, test = documents[: len(documents) // 4], documents[len(documents) // 4 :]
        best, threshold = max((f1(dev, each), each) for each in THRESHOLDS)
        print(f"{name}: threshold {threshold}, F1 {best:.3f} on the {len(dev)} summaries that chose it.")
        print(f"{name}: F1 {f1(test, threshold):.3f} on the other {len(test)}.", flush=True)


if __name__ == "__main__":
    main()
