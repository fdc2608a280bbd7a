"""How many planted mistakes, and how many removed facts, a review sheet finds.

One fact in a hundred is removed from a file of triples, and as many wrong ones are added: a fact with
another tail from its relation's range. The default recipe then trains on that file.
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from graph_runs import run
from timing import print_table

from epicrisis_kgc.graph import Ints
from epicrisis_kgc.links import Links, forward
from epicrisis_kgc.ranges import Ranges
from epicrisis_training.kgc.calibrating import corrupt
from epicrisis_training.kgc.dataset import read_dataset

SHARE, ROWS = 0.01, 100


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("graph", type=Path, help="a file of triples, or a folder of splits, which are joined")
    graph = read_dataset(parser.parse_args().graph).graph

    def named(links: Ints) -> set[tuple[str, ...]]:
        return {(graph.ids[head], graph.relations[role // 2], graph.ids[tail]) for head, role, tail in links}

    links, count = np.random.default_rng(1).permutation(forward(graph.facts)), int(SHARE * len(graph.facts))
    wrong = named(corrupt(links[-count:], Ranges(graph, Links(graph)), seed=1)[:count]) - named(links)
    planted = {"missing": named(links[:count]), "doubtful": wrong}
    with TemporaryDirectory() as folder:
        data, bundle, sheet = (Path(folder, name) for name in ("facts.tsv", "bundle", "sheet.csv"))
        data.write_text("".join("\t".join(row) + "\n" for row in named(links[count:]) | wrong), "utf-8")
        run("train", "kgc", "--data", data, "--out", bundle)
        run("complete", "--model", bundle, "--out", sheet, "--top-k", ROWS)
        rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    listed = {
        kind: {(r["head"], r["relation"], r["tail"]) for r in rows if r["kind"] == kind} for kind in planted
    }
    found = [(kind, str(len(each)), str(len(each & listed[kind]))) for kind, each in planted.items()]
    print_table([("Kind", "Planted", f"Among {ROWS} rows"), *found])


if __name__ == "__main__":
    main()
