"""Epicrisis beside PyKEEN: the two evaluators, training on UMLS, and one query on WN18RR.

Needs the `train` extra and `pip install pykeen`. --model is a bundle trained on WN18RR.
"""

import argparse
import random
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import torch
from graph_runs import Query, latencies, milliseconds, spread
from pykeen.datasets import PathDataset
from pykeen.evaluation import RankBasedEvaluator
from pykeen.losses import BCEWithLogitsLoss
from pykeen.models import ComplEx, DistMult, Model, TuckER
from pykeen.predict import predict_target
from pykeen.training import LCWATrainingLoop
from timing import Row, describe_machine, print_table

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_kgc.links import Links, both_ways
from epicrisis_training.kgc.dataset import TEST, read_dataset
from epicrisis_training.kgc.ranking import filtered_ranks, summarise
from epicrisis_training.kgc.recipe import Recipe
from epicrisis_training.kgc.train import train_graph

EPOCHS, EPOCHS_BETWEEN_CHECKS, QUERIES = 100, 10, 200
METRICS = {"mrr": "inverse_harmonic_mean_rank", **{f"hits@{n}": f"hits_at_{n}" for n in (1, 3, 10)}}


def load(folder: Path, inverses: bool = False) -> PathDataset:
    files = (folder / f"{split}.txt" for split in ("train", "test", "valid"))
    return PathDataset(*files, eager=True, create_inverse_triples=inverses)


def splits(data: PathDataset) -> list[torch.Tensor]:
    return [each.mapped_triples for each in (data.training, data.validation, data.testing)]


def evaluate(model: Model, data: PathDataset, triples: torch.Tensor) -> dict[str, float]:
    results = RankBasedEvaluator().evaluate(
        model, triples, batch_size=128, additional_filter_triples=splits(data), use_tqdm=False
    )
    return {ours: results.get_metric(f"both.realistic.{theirs}") for ours, theirs in METRICS.items()}


def compare_evaluators(folder: Path) -> Iterator[Row]:
    """On DistMult with vectors of -1, 0 and 1, whose scores tie all the time."""
    data, dataset = load(folder), read_dataset(folder)
    assert list(data.training.entity_to_id) == dataset.graph.ids
    model = DistMult(triples_factory=data.training, embedding_dim=8, random_seed=0)
    for weights in model.parameters():
        weights.data = torch.randint_like(weights, -1, 2)

    @torch.no_grad()
    def all_logits(subjects: Ints, roles: Ints) -> Floats:
        return model.score_t(torch.as_tensor(np.stack([subjects, roles // 2], axis=1))).numpy()

    links = both_ways(dataset.facts(TEST))
    ours = summarise(filtered_ranks(all_logits, links, Links(dataset.graph)), links, dataset.graph.relations)
    yield "Evaluator", *METRICS
    for name, figures in (("PyKEEN", evaluate(model, data, splits(data)[2])), ("Epicrisis", ours)):
        yield name, *(f"{figures[metric]:.4f}" for metric in METRICS)


def compare_training(folder: Path) -> Iterator[Row]:
    """PyKEEN is timed up to its best validation, training only. We are timed from the files to the bundle."""
    data = load(folder, inverses=True)
    model = TuckER(triples_factory=data.training, loss=BCEWithLogitsLoss(), random_seed=0)
    loop = LCWATrainingLoop(model=model, triples_factory=data.training, optimizer_kwargs={"lr": 0.005})
    checks, seconds = [], 0.0
    for epochs in range(EPOCHS_BETWEEN_CHECKS, EPOCHS + 1, EPOCHS_BETWEEN_CHECKS):
        started = time.perf_counter()
        options = {"label_smoothing": 0.1, "continue_training": bool(checks), "use_tqdm": False}
        loop.train(data.training, epochs, batch_size=128, **options)
        seconds += time.perf_counter() - started
        checks.append((*(evaluate(model, data, each)["mrr"] for each in splits(data)[1:]), epochs, seconds))
    target, test, epochs, seconds = max(checks, key=lambda check: check[0])
    yield "UMLS", "Epochs", "Validation MRR", "Test MRR", "Seconds"
    yield "PyKEEN's TuckER", str(epochs), f"{target:.3f}", f"{test:.3f}", f"{seconds:.1f}"

    def ours(title: str, epochs: int | None) -> tuple[float, Row]:
        with TemporaryDirectory() as out:
            started = time.perf_counter()
            manifest = train_graph(
                Recipe(epochs=epochs, votes=epochs is None), read_dataset(folder), Path(out, "umls")
            )
            taken = time.perf_counter() - started
        valid, test = (manifest.scores[split]["mrr"] for split in ("valid", "test"))
        cost = f"{taken:.1f} ({seconds / taken:.0f}x)"
        return valid, (title, str(manifest.recipe["epochs"]), f"{valid:.3f}", f"{test:.3f}", cost)

    # Without votes, since their weights are fitted on the validation triples.
    runs = (ours("Epicrisis, to that MRR, no votes", n) for n in range(5, EPOCHS, 5))
    yield next(row for valid, row in runs if valid >= target)
    yield ours("Epicrisis, default", None)[1]


def compare_queries(folder: Path, bundle: Path) -> Iterator[Row]:
    """PyKEEN's models are untrained, which does not change their speed. Ratios are to the fastest."""
    data = load(folder)
    asked = random.Random(0).sample(data.testing.triples.tolist(), QUERIES + 1)
    queries = [{"head": head, "relation": relation} for head, relation, _ in asked]

    def predict(model: Model, query: Query) -> object:
        predictions = predict_target(model, **query, triples_factory=data.training)
        return predictions.filter_triples(*splits(data)).df.head(10)

    peers = {
        f"PyKEEN's {kind.__name__}": milliseconds(
            partial(predict, kind(triples_factory=data.training)), queries
        )
        for kind in (DistMult, ComplEx, TuckER)
    }
    fastest = min(map(median, peers.values()))
    yield "Top 10 on WN18RR, ms", "Median", "95th percentile", "Speed"
    for name, times in [*peers.items(), *latencies(bundle, queries)]:
        yield name, *spread(times), f"{fastest / median(times):.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("umls", "wn18rr", "model"):
        parser.add_argument(f"--{name}", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    print(describe_machine())
    print_table(compare_evaluators(arguments.umls))
    print_table(compare_queries(arguments.wn18rr, arguments.model))
    print_table(compare_training(arguments.umls))


if __name__ == "__main__":
    main()
