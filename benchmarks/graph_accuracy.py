"""Trains on each graph with the default recipe, and reports test MRR, wall time and memory.

A graph is a folder with train, valid and test files, as published for UMLS, WN18RR, FB15k-237 and CoDEx-S.
A bundle that is already in OUT is measured without being trained again.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from graph_runs import run
from timing import CORES, Row, describe_machine, print_table

from epicrisis_kgc.catalogue import open_predictor
from epicrisis_kgc.links import Links, both_ways
from epicrisis_kgc.ranges import Ranges
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.cache import CacheSettings
from epicrisis_training.kgc.dataset import TEST, TRAIN, read_dataset
from epicrisis_training.kgc.ranking import filtered_ranks, summarise

HEADER = (
    "Graph",
    "MRR",
    "Hits@1",
    "Hits@3",
    "Hits@10",
    "No votes",
    "Also with loops",
    "In range",
    "Seconds",
    "MB",
)


def measure(data: Path, out: Path) -> Row:
    cost = (
        ["", ""] if out.exists() else [f"{x:,.0f}" for x in run("train", "kgc", "--data", data, "--out", out)]
    )
    dataset, predictor = read_dataset(data), open_predictor(Bundle.open(out), CacheSettings())
    links, scorer = both_ways(dataset.facts(TEST)), predictor.scorer
    unvoted = replace(scorer, vote_weights=np.zeros_like(scorer.vote_weights))
    ablated = [
        summarise(
            filtered_ranks(each.all_logits, links, predictor.links, len(CORES)),
            links,
            predictor.graph.relations,
        )
        for each in (unvoted, scorer.embeddings)
    ]
    served = predictor.bundle.manifest.scores["test"]
    # As if the test triples were still to be found, among entities that the graph has.
    ranges = Ranges(dataset.graph, Links(dataset.graph, dataset.facts(TRAIN)))
    learned = np.isin(links[:, 2], dataset.facts(TRAIN)[:, ::2])
    in_range = np.mean([ranges.members(role)[answer] for _, role, answer in links[learned].tolist()])
    figures = [
        *(served[n] for n in ("mrr", "hits@1", "hits@3", "hits@10")),
        *(e["mrr"] for e in ablated),
        in_range,
    ]
    return data.name, *(f"{each:.3f}" for each in figures), *cost


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("graphs", type=Path, nargs="+", metavar="GRAPH")
    parser.add_argument("--out", type=Path, required=True, help="where the bundles go")
    arguments = parser.parse_args()
    print(describe_machine())
    print_table([HEADER, *(measure(data, arguments.out / data.name) for data in arguments.graphs)])


if __name__ == "__main__":
    main()
