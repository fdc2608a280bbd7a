"""From a recipe and a graph to a bundle."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from epicrisis_kgc.links import Links, both_ways
from epicrisis_kgc.lowfer import Embeddings
from epicrisis_kgc.peers import Peers
from epicrisis_kgc.scorer import Scorer
from epicrisis_shared.bundle import Bundle, Manifest, seal, write_bundle
from epicrisis_shared.runner import RunnerSettings
from epicrisis_training.kgc.calibrating import calibrate
from epicrisis_training.kgc.dataset import TEST, TRAIN, VALID, Dataset
from epicrisis_training.kgc.export import export_model
from epicrisis_training.kgc.fitting import Validator, fit
from epicrisis_training.kgc.lowfer import LowFER
from epicrisis_training.kgc.methods import Method, reflexive_roles
from epicrisis_training.kgc.planning import plan
from epicrisis_training.kgc.published import PublishedMethod
from epicrisis_training.kgc.ranking import filtered_ranks, summarise
from epicrisis_training.kgc.recipe import Recipe
from epicrisis_training.kgc.sampled import SampledMethod
from epicrisis_training.kgc.voting import fit_vote_weights
from epicrisis_training.loop import Checkpoints, training_device


def train_graph(recipe: Recipe, dataset: Dataset, out: Path) -> Manifest:
    """Goes on from the checkpoint beside `out`, if an earlier run left one."""
    out, graph = out.resolve(), dataset.graph
    validator = Validator(dataset, recipe.seed)
    described = recipe.model_dump_json(exclude={"checkpoint_seconds"}) + graph.fingerprint()
    fingerprint = hashlib.sha256(described.encode() + dataset.splits.tobytes()).hexdigest()
    checkpoints = Checkpoints(out.with_name(f"{out.name}.checkpoint"), fingerprint, recipe.checkpoint_seconds)
    out.parent.mkdir(parents=True, exist_ok=True)
    planned = (checkpoints.load() or {}).get("recipe")
    recipe = Recipe(**planned) if planned else plan(recipe, dataset, validator)
    model = _train(recipe, dataset, validator, checkpoints)
    manifest = Manifest(
        task="kgc",
        name=recipe.name or out.name,
        languages=[],
        labels=graph.relations,
        recipe=recipe.model_dump(mode="json", exclude={"sampled"} if recipe.published else None),
        seed=recipe.seed,
        training_data=dataset.credits,
    )
    with write_bundle(out, manifest) as draft:
        export_model(model, draft)
        if recipe.leave_graph_out:
            manifest.settings["packaged_graph"] = graph.fingerprint()
        else:
            graph.save(draft.folder)
        seal(draft)
        _finish(draft, recipe, dataset, validator)
    checkpoints.path.unlink(missing_ok=True)
    return manifest


def _train(recipe: Recipe, dataset: Dataset, validator: Validator, checkpoints: Checkpoints) -> LowFER:
    assert recipe.dimensions
    torch.manual_seed(recipe.seed)
    given = dataset.graph, dataset.facts(TRAIN), recipe.dimensions
    method: Method = (
        PublishedMethod(*given, recipe.published, training_device())
        if recipe.published
        else SampledMethod(*given, recipe.sampled, training_device())
    )
    fit(method, recipe, validator, checkpoints)
    return method.model


def _finish(draft: Bundle, recipe: Recipe, dataset: Dataset, validator: Validator) -> None:
    """Fits the vote weights and the calibration, and measures the exported model."""
    graph, learned, threads = dataset.graph, dataset.facts(TRAIN), RunnerSettings().threads
    reflexive = reflexive_roles(learned, len(graph.relations))
    scorer = Scorer(Embeddings(draft), Peers(Links(graph, learned)), np.zeros(len(reflexive)), reflexive)
    if recipe.votes and validator.can_choose:
        scorer = replace(
            scorer, vote_weights=fit_vote_weights(scorer, validator.links, validator.known, threads)
        )
    np.save(draft.folder / "held-out.npy", np.flatnonzero(dataset.splits != TRAIN).astype(np.int32))
    np.save(draft.folder / "reflexive.npy", reflexive)
    np.save(draft.folder / "vote-weights.npy", scorer.vote_weights)
    calibrate(scorer, dataset, validator.known, recipe.seed).save(draft)
    for name, split in (("valid", VALID), ("test", TEST)):
        if len(links := both_ways(dataset.facts(split))):
            ranks = filtered_ranks(scorer.all_logits, links, validator.known, threads)
            draft.manifest.scores[name] = summarise(ranks, links, graph.relations)
