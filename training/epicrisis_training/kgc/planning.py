"""Settings that a recipe leaves open: from the graph's size, and from short trial runs."""

import math
import sys
from functools import cache

import torch
from tqdm import tqdm

from epicrisis_training.kgc.dataset import TRAIN, Dataset
from epicrisis_training.kgc.fitting import Validator, train_epoch
from epicrisis_training.kgc.recipe import Recipe, Sampled
from epicrisis_training.kgc.sampled import SampledMethod
from epicrisis_training.loop import training_device

_PUBLISHED_DIMENSIONS, _PUBLISHED_EPOCHS = 200, 500
_FEWEST_DIMENSIONS, _MOST_DIMENSIONS, _MOST_ENTITY_NUMBERS = 64, 512, 80_000_000
_USUAL_EPOCHS, _FEWEST_EPOCHS, _MOST_TRIPLES_READ, _FEWEST_STEPS = 50, 6, 6_000_000, 300
# In facts per entity. Sparser graphs need more regularisation, and harder negatives.
_SPARSE = 8
_REGULARISATION_AT_ONE_FACT, _LEAST_REGULARISATION, _MOST_REGULARISATION = 0.4, 0.0125, 0.1
_TRIAL_SHARE, _FEWEST_TRIAL_EPOCHS, _FEWEST_EPOCHS_FOR_TRIALS, _MOST_TRIAL_STEPS_AWAY = 0.12, 4, 16, 3


def plan(recipe: Recipe, dataset: Dataset, validator: Validator) -> Recipe:
    """The same recipe, with every value set."""
    recipe = recipe.model_copy(deep=True)
    if recipe.published:
        recipe.dimensions = recipe.dimensions or _PUBLISHED_DIMENSIONS
        recipe.epochs = recipe.epochs or _PUBLISHED_EPOCHS
        return recipe
    sampled, entities, triples = recipe.sampled, len(dataset.graph.ids), len(dataset.facts(TRAIN))
    density = 2 * triples / entities
    affordable = min(entities, _MOST_ENTITY_NUMBERS // entities, _MOST_DIMENSIONS)
    recipe.dimensions = recipe.dimensions or 2 ** int(math.log2(max(affordable, _FEWEST_DIMENSIONS)))
    recipe.epochs = recipe.epochs or max(
        min(_USUAL_EPOCHS, _MOST_TRIPLES_READ // triples),
        _FEWEST_EPOCHS,
        _FEWEST_STEPS // math.ceil(triples / sampled.batch_triples),
    )
    if sampled.local_batches is None:
        sampled.local_batches = density < _SPARSE
    if sampled.relation_prediction is None:
        sampled.relation_prediction = 0 if density < _SPARSE else 0.5
    if sampled.regularisation is None:
        guess = min(max(_REGULARISATION_AT_ONE_FACT / density, _LEAST_REGULARISATION), _MOST_REGULARISATION)
        sampled.regularisation = float(f"{guess:.2g}")
        trial_epochs = max(round(_TRIAL_SHARE * recipe.epochs), _FEWEST_TRIAL_EPOCHS)
        # A sparse graph starts slowly, so a short trial would favour too little regularisation.
        if density >= _SPARSE and validator.can_choose and recipe.epochs >= _FEWEST_EPOCHS_FOR_TRIALS:
            sampled.regularisation = _search(
                sampled, recipe.dimensions, trial_epochs, dataset, validator, recipe.seed
            )
    return recipe


def _search(
    recipe: Sampled, dimensions: int, epochs: int, dataset: Dataset, validator: Validator, seed: int
) -> float:
    """Doubles or halves the regularisation for as long as a trial gains by it."""

    @cache
    def trial(regularisation: float) -> float:
        torch.manual_seed(seed)
        settings = recipe.model_copy(update={"regularisation": regularisation, "release": 1})
        half = 2 * math.ceil(dimensions / 4)
        method = SampledMethod(dataset.graph, dataset.facts(TRAIN), half, settings, training_device())
        for epoch in range(epochs):
            train_epoch(method, epoch, epochs)
        mrr = validator.mrr(method.model)
        tqdm.write(f"Trial with regularisation {regularisation:g}: validation MRR {mrr:.4f}.", sys.stderr)
        return mrr

    best = recipe.regularisation or 0
    for _ in range(_MOST_TRIAL_STEPS_AWAY):
        best = next((each for each in (best * 2, best / 2) if trial(each) > trial(best)), best)
    return best
