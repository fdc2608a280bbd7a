"""What each stage of /concepts adds: micro F1 of each document's set of ids. Prints Markdown.

CORPORA holds ncbi-disease, bc5cdr, medic and, for the test split, hpo-id68. The MEDIC indexes, and MEDIC as a
CSV file, are written to WORK. HPO's dev split is phenotypes.jsonl beside this file, which is model-labelled.
"""

import argparse
import csv
import functools
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from epicrisis import Pipeline
from epicrisis_shared.tagging.tagger import Tagger
from epicrisis_training.corpora import read_corpus
from epicrisis_training.index_command import index

Labelled = tuple[str, set[str]]

NCBI = {
    "train": "train/NCBItrainset_corpus.txt",
    "dev": "devel/NCBIdevelopset_corpus.txt",
    "test": "test/NCBItestset_corpus.txt",
}
CDR = {
    "train": "CDR_TrainingSet.PubTator.txt",
    "dev": "CDR_DevelopmentSet.PubTator.txt",
    "test": "CDR_TestSet.PubTator.txt",
}

# Stages that no option turns off.
WITHOUT: dict[str, dict[str, Any]] = {
    "abbreviations": {"epicrisis_shared.notes.note.find_abbreviations": lambda *_: []},
    "coordination": {"epicrisis_concepts.matching.conjuncts_beside": lambda *_: []},
    "inexact": {"epicrisis_concepts.matching.Matcher._best_options": lambda *_: []},
    "dense": {
        "epicrisis_shared.search.vectors.VectorIndex.near": lambda _, queries, count: [[]] * len(queries),
        "epicrisis_shared.search.vectors.VectorIndex.similarity": lambda _, queries, rows, __: np.zeros(
            len(rows)
        ),
    },
}
STAGES: dict[str, tuple[dict[str, Any], list[str]]] = {
    "Exact matching": ({"fast": True}, ["abbreviations", "coordination"]),
    "+ abbreviations": ({"fast": True}, ["coordination"]),
    "+ coordination (**`fast`**)": ({"fast": True}, []),
    "+ the tagger's support for exact matches": ({"pagerank": False}, ["inexact"]),
    "+ approximate matching of its spans": ({"pagerank": False}, ["dense"]),
    "+ dense matching": ({"pagerank": False}, []),
    "+ PageRank (**default**)": ({}, []),
    "Default, with `candidates: both`": ({"candidates": "both"}, []),
    "`fast`, with `candidates: keyphrases`": ({"fast": True, "candidates": "keyphrases"}, []),
}


def read_medic(corpora: Path) -> list[tuple[list[str], list[str]]]:
    lines = (corpora / "medic" / "medic_06Jul2012.txt").read_text(encoding="utf-8").splitlines()
    return [(ids.split("|"), names.split("|")) for ids, _, names in (line.partition("||") for line in lines)]


def index_medic(corpora: Path, work: Path, embedder: Path | None = None) -> list[Path]:
    """Alone, and with each corpus's training mentions. Corpora may use any id of a row, which OBO can say."""
    rows = read_medic(corpora)
    work.mkdir(parents=True, exist_ok=True)
    with (work / "medic.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("id", "name"), *((ids[0], name) for ids, names in rows for name in names)]
        )
    with (work / "medic.obo").open("w", encoding="utf-8") as file:
        for ids, names in rows:
            escaped = [name.translate({ord(mark): f"\\{mark}" for mark in '\\"!{'}) for name in names]
            synonyms = (f'synonym: "{name}" EXACT []' for name in escaped[1:])
            print(
                "[Term]",
                f"id: {ids[0]}",
                f"name: {escaped[0]}",
                *(f"alt_id: {id}" for id in ids[1:]),
                *synonyms,
                "",
                sep="\n",
                file=file,
            )
    mentions = {
        "medic": [],
        "medic-ncbi": [corpora / "ncbi-disease" / NCBI["train"]],
        "medic-cdr": [corpora / "bc5cdr" / CDR["train"]],
    }
    for name, paths in mentions.items():
        index(work / "medic.obo", work / name, mentions=paths, embedder=embedder)
    return [work / name for name in mentions]


def abstracts(path: Path, corpora: Path) -> list[Labelled]:
    rows = [ids for ids, _ in read_medic(corpora)]
    first = {alias: ids[0] for ids in rows for alias in ids} | {ids[0]: ids[0] for ids in rows}
    documents = []
    for document in read_corpus(path):
        chemicals = {span[:2] for span in document.spans if span.type == "Chemical"}
        ids = {bare(id) for link in document.links if link[:2] not in chemicals for id in link.ids}
        documents.append((document.text, {first.get(id, id) for id in ids}))
    return documents


def phenotypes(corpora: Path, split: str) -> Iterator[Labelled]:
    if split == "dev":
        for line in Path(__file__).with_name("phenotypes.jsonl").read_text(encoding="utf-8").splitlines():
            case = json.loads(line)
            yield case["text"], set(case["ids"])
        return
    for path in sorted((corpora / "hpo-id68" / "corpus").iterdir()):
        labels = (path.parent.with_name("ann") / path.name).read_text(encoding="utf-8").splitlines()
        yield (
            path.read_text(encoding="utf-8"),
            {line.split("\t")[3].strip() for line in labels if line.strip()},
        )


def bare(id: str) -> str:
    return id.rpartition(":")[2]


def tasks(corpora: Path, split: str) -> dict[str, tuple[str, list[Labelled]]]:
    ncbi = abstracts(corpora / "ncbi-disease" / NCBI[split], corpora)
    cdr = abstracts(corpora / "bc5cdr" / CDR[split], corpora)
    return {
        "NCBI": ("medic", ncbi),
        "NCBI, with mentions": ("medic-ncbi", ncbi),
        "BC5CDR": ("medic", cdr),
        "BC5CDR, with mentions": ("medic-cdr", cdr),
        "HPO": ("hpo", list(phenotypes(corpora, split))),
    }


def f1(pipeline: Pipeline, terminology: str, documents: Sequence[Labelled], options: dict[str, Any]) -> float:
    right = total = 0
    for text, gold in documents:
        concepts = pipeline.concepts(text, terminologies=[terminology], **options).concepts
        # The phenotype corpora label no diseases or genes.
        found = {each.id for each in concepts if terminology != "hpo" or each.type == "phenotype"}
        right += 2 * len(found & gold)
        total += len(found) + len(gold)
    return right / total


@patch.object(Tagger, "read", functools.cache(Tagger.read))  # Every stage reads the same texts.
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    arguments = parser.parse_args()
    pipeline = Pipeline(index_medic(arguments.corpora, arguments.work))
    columns = tasks(arguments.corpora, arguments.split)
    print(f"\n| Stage | {' | '.join(columns)} |", "|" + " --- |" * (len(columns) + 1), sep="\n")
    for stage, (options, missing) in STAGES.items():
        with ExitStack() as stack:
            for target, replacement in (item for part in missing for item in WITHOUT[part].items()):
                stack.enter_context(patch(target, replacement))
            scores = [f"{f1(pipeline, *task, options):.3f}" for task in columns.values()]
        print(f"| {stage} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
