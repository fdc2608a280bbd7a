"""Generates a graph of SNOMED CT's size, trains on it, and times an epoch, queries and a review sheet.

The graph is a hierarchy with attributes. A child inherits most of its parent's, and a few values are hubs.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from graph_runs import latencies, run, spread
from timing import describe_machine, positive, print_table

from epicrisis_shared.bundle import Bundle
from epicrisis_training.kgc.dataset import TRAIN, read_dataset
from epicrisis_training.kgc.fitting import train_epoch
from epicrisis_training.kgc.recipe import Recipe
from epicrisis_training.kgc.sampled import SampledMethod

TYPES, ATTRIBUTES_A_TYPE, RELATIONS, CHILDREN, INHERITED, QUERIES = 10, 6, 50, 4, 0.7, 200


def generate(folder: Path, entities: int, triples: int) -> list[list[str]]:
    random, size = np.random.default_rng(0), entities // TYPES
    rows = []
    for kind in range(TYPES):
        rows += [[f"{kind}-{n}", "is_a", f"{kind}-{(n - 1) // CHILDREN}"] for n in range(1, size)]
        for attribute in random.choice(RELATIONS, ATTRIBUTES_A_TYPE, replace=False):
            values = (size ** random.random(size)).astype(int)  # By Zipf's law.
            for n in np.flatnonzero(random.random(size) < INHERITED)[1:]:
                values[n] = values[(n - 1) // CHILDREN]
            rows += [
                [f"{kind}-{n}", f"r{attribute}", f"{attribute % TYPES}-{v}"] for n, v in enumerate(values)
            ]
    rows = [rows[n] for n in random.permutation(len(rows))[:triples]]
    folder.mkdir(parents=True)
    (folder / "train.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    names = (f"{k}-{n}\tConcept {n} of kind {k}\tkind {k}\n" for k in range(TYPES) for n in range(size))
    (folder / "names.tsv").write_text("id\tname\ttype\n" + "".join(names))
    return rows[: QUERIES + 1]


def epoch_seconds(data: Path, bundle: Path) -> float:
    recipe, dataset = Recipe(**Bundle.open(bundle).manifest.recipe), read_dataset(data)
    method = SampledMethod(
        dataset.graph, dataset.facts(TRAIN), recipe.dimensions, recipe.sampled, torch.device("cpu")
    )
    started = time.perf_counter()
    train_epoch(method, 0, recipe.epochs)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the graph and its bundle")
    parser.add_argument("--entities", type=positive, default=300_000, help="default: %(default)s")
    arguments = parser.parse_args()
    data, bundle, triples = arguments.out / "data", arguments.out / "bundle", arguments.entities * 20 // 3
    asked = generate(data, arguments.entities, triples)
    costs = {
        "Training, from the files to the bundle": run("train", "kgc", "--data", data, "--out", bundle),
        "A review sheet": run("complete", "--model", bundle, "--out", arguments.out / "review.xlsx"),
    }
    manifest = Bundle.open(bundle).manifest
    print(
        f"{describe_machine()} {arguments.entities:,} entities and {triples:,} triples. "
        f"{manifest.recipe['epochs']} epochs; one takes {epoch_seconds(data, bundle):.0f} s. "
        f"Test MRR {manifest.scores['test']['mrr']}."
    )
    print_table(
        [("", "Seconds", "MB"), *((name, *(f"{x:,.0f}" for x in cost)) for name, cost in costs.items())]
    )
    queries = [
        {"relation": relation, **({"head": head} if n % 2 else {"tail": tail})}
        for n, (head, relation, tail) in enumerate(asked)
    ]
    times = [(name, *spread(each)) for name, each in latencies(bundle, queries)]
    print_table([("Top 10, ms", "Median", "95th percentile"), *times])


if __name__ == "__main__":
    main()
