"""From a recipe to an embedder bundle."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
from sentence_transformers.util import batch_to_device
from torch import Tensor

from epicrisis_shared.bundle import Manifest, check_replaceable
from epicrisis_shared.terms.entries import Source
from epicrisis_training.embedder.export import export_embedder
from epicrisis_training.embedder.models import load_model, make_static
from epicrisis_training.embedder.recipe import Recipe
from epicrisis_training.embedder.synonyms import Pair, Synonyms
from epicrisis_training.loop import Checkpoints, Loop, mixed_precision


def train_embedder(recipe: Recipe, root: Path, out: Path, given: Sequence[Source] = ()) -> Manifest:
    """Goes on from the checkpoint beside `out`, if there is one. It also learns from the `given`."""
    check_replaceable(out)
    out = out.resolve()
    torch.manual_seed(recipe.seed)
    synonyms = Synonyms(recipe, root, given)
    model = load_model(recipe.encoder)
    if recipe.static:
        model = make_static(model, synonyms.names(), recipe.static)
    ranking = MultipleNegativesRankingLoss(model, recipe.scale)

    def batches(epoch: int) -> list[list[Pair]]:
        return synonyms.batches(recipe.batch_pairs, f"{recipe.seed}/{epoch}")

    def loss(pairs: list[Pair]) -> Tensor:
        sides = [
            batch_to_device(model.preprocess(list(side)), model.device) for side in zip(*pairs, strict=True)
        ]
        with mixed_precision(model.device):
            # A source's last few pairs must not count as much as a full batch.
            value: Tensor = ranking(sides, torch.empty(0)) * (len(pairs) / recipe.batch_pairs) ** 0.5
        return value

    described = (
        recipe.model_dump(exclude={"checkpoint_seconds"}),
        batches(0),
        sorted(model.tokenizer.get_vocab().items()),
    )
    path = out.with_name(f"{out.name}.checkpoint")
    checkpoints = Checkpoints(
        path, hashlib.sha256(repr(described).encode()).hexdigest(), recipe.checkpoint_seconds
    )
    optimizer = torch.optim.AdamW(model.parameters(), recipe.learning_rate, fused=True)
    Loop(model, optimizer, recipe.epochs, batches, loss, lambda _: None, checkpoints).run()

    manifest = Manifest(
        task="embedder",
        name=recipe.name or out.name,
        languages=recipe.languages,
        labels=[],
        recipe=recipe.model_dump(mode="json"),
        seed=recipe.seed,
        training_data=synonyms.credits,
    )
    export_embedder(model, manifest, out)
    path.unlink()
    return manifest
