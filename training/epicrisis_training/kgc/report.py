"""A graph model's figures, for people to read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from epicrisis_kgc.catalogue import open_predictor
from epicrisis_kgc.links import Links, both_ways, forward
from epicrisis_shared.bundle import Bundle, Manifest
from epicrisis_shared.cache import CacheSettings
from epicrisis_shared.errors import DataError
from epicrisis_training.kgc.dataset import read_within
from epicrisis_training.kgc.ranking import filtered_ranks, summarise


def describe(manifest: Manifest) -> str:
    for split, title in (("test", "Test"), ("valid", "Validation")):
        if split in manifest.scores:
            return f"{title} triples, filtered:\n{_table(manifest.scores[split])}"
    return (
        "The graph is too small to hold triples out, so nothing was measured and scores are not calibrated."
    )


def evaluate_files(bundle: Bundle, paths: Sequence[Path], as_json: bool) -> str:
    """Leaves out, and counts, triples that the model learned or cannot score."""
    settings = CacheSettings()
    predictor = open_predictor(bundle, settings)
    graph = predictor.graph
    parts, unknown = zip(*(read_within(path, graph) for path in paths), strict=True)
    facts = np.unique(np.concatenate(parts), axis=0)
    learned = predictor.scorer.peers.learned.has(forward(facts))
    if learned.all():
        raise DataError("The model was trained on all of these triples, so they cannot measure it.")
    links, known = both_ways(facts[~learned]), Links(graph, np.concatenate([graph.facts, facts]))
    ranks = filtered_ranks(predictor.scorer.all_logits, links, known, settings.threads)
    figures = summarise(ranks, links, graph.relations)
    if as_json:
        return json.dumps(figures | {"left_out": {"learned": int(learned.sum()), "unknown": sum(unknown)}})
    left_out = f"Left out: {learned.sum():,} that were trained on, {sum(unknown):,} with an unknown id."
    return f"{_table(figures)}\n{left_out}"


def _table(figures: dict[str, Any]) -> str:
    columns = [name for name in figures if name != "relations"]
    rows = [("relation", columns)] + [
        (name, [f"{row[column]:{'d' if column == 'triples' else '.4f'}}" for column in columns])
        for name, row in [*figures["relations"].items(), ("all", figures)]
    ]
    width = max(len(name) for name, _ in rows)
    return "\n".join(name.ljust(width) + "".join(cell.rjust(10) for cell in cells) for name, cells in rows)
