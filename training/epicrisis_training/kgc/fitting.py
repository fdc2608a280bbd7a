"""Running a method's epochs: validation, keeping the best weights, checkpoints and resume."""

import math
import time
from statistics import fmean
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_kgc.links import Links, both_ways
from epicrisis_kgc.scorer import without_loops
from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.kgc.dataset import TRAIN, VALID, Dataset
from epicrisis_training.kgc.lowfer import LowFER
from epicrisis_training.kgc.methods import Method, reflexive_roles
from epicrisis_training.kgc.ranking import filtered_ranks
from epicrisis_training.kgc.recipe import Recipe
from epicrisis_training.loop import Checkpoints

_VALIDATIONS, _MOST_EPOCHS_BETWEEN = 10, 10
# On fewer triples, the best of several validations is mostly the luckiest.
_FEWEST_TO_CHOOSE = 100
_MOST_LOGITS, _FEWEST_RANKED, _MOST_RANKED = 200_000_000, 500, 5000


class Validator:
    """The MRR of a fixed sample of the validation triples."""

    def __init__(self, dataset: Dataset, seed: int) -> None:
        graph = dataset.graph
        count = np.clip(_MOST_LOGITS // len(graph.ids), _FEWEST_RANKED, _MOST_RANKED)
        facts = np.random.default_rng(seed).permutation(dataset.facts(VALID))[:count]
        self.can_choose = len(facts) >= _FEWEST_TO_CHOOSE
        self.links, self.known = both_ways(facts), Links(graph)
        self._reflexive = reflexive_roles(dataset.facts(TRAIN), len(graph.relations))

    def mrr(self, model: LowFER) -> float:
        @torch.no_grad()
        def all_logits(subjects: Ints, roles: Ints) -> Floats:
            inputs = (torch.as_tensor(each, device=model.entities.device) for each in (subjects, roles))
            return without_loops(model(*inputs).cpu().numpy(), subjects, self._reflexive[roles])

        model.eval()
        return float(np.mean(1 / filtered_ranks(all_logits, self.links, self.known)))


def train_epoch(method: Method, epoch: int, epochs: int) -> float:
    method.model.train()
    loss = fmean(method.epoch(epoch / epochs, (epoch + 1) / epochs))
    if not math.isfinite(loss):
        raise ConfigurationError("Training diverged. Lower the recipe's learning_rate.")
    return loss


def fit(method: Method, recipe: Recipe, validator: Validator, checkpoints: Checkpoints) -> None:
    """Leaves the model with the weights that did best in validation."""
    model, epochs = method.model, recipe.epochs or 0
    progress: dict[str, Any] = {"epoch": 0, "mrr": -1.0, "waited": 0, "best": None}
    if state := checkpoints.load():
        model.load_state_dict(state.pop("model"))
        method.load_state_dict(state.pop("optimizer"))
        progress = state["progress"]
        tqdm.write(f"Resuming from {checkpoints.path}, after {progress['epoch']} epochs.")
    between, saved = min(math.ceil(epochs / _VALIDATIONS), _MOST_EPOCHS_BETWEEN), time.monotonic()
    first = progress["epoch"]
    with tqdm(range(first, epochs), "training", epochs, initial=first, unit="epoch", mininterval=5) as bar:
        for epoch in bar:
            shown = {"loss": f"{train_epoch(method, epoch, epochs):.4f}"}
            if validator.can_choose and (epochs - epoch - 1) % between == 0:
                progress["waited"] += 1
                if (mrr := validator.mrr(model)) >= progress["mrr"]:
                    best = {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}
                    progress |= {"mrr": mrr, "waited": 0, "best": best}
            if progress["best"]:
                shown["best_validation_mrr"] = f"{progress['mrr']:.4f}"
            bar.set_postfix(shown, refresh=False)
            if progress["waited"] == recipe.patience:
                break
            if time.monotonic() - saved >= checkpoints.seconds:
                progress["epoch"] = epoch + 1
                checkpoints.save(
                    {
                        "model": model.state_dict(),
                        "optimizer": method.state_dict(),
                        "progress": progress,
                        "recipe": recipe.model_dump(),
                    }
                )
                saved = time.monotonic()
    if progress["best"]:
        model.load_state_dict(progress["best"])
    model.eval()
