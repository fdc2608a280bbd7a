"""From a recipe to a tagger bundle."""

import hashlib
import math
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from epicrisis_shared.bundle import Manifest, check_replaceable
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.runner import Inputs
from epicrisis_shared.tagging.decoding import Floats
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.tagger import Tagging
from epicrisis_training.encoders import keep_embeddings, load_pretrained, longest_input, to_tensors
from epicrisis_training.loop import Checkpoints, Loop, mixed_precision, training_device
from epicrisis_training.metrics import score_spans
from epicrisis_training.ner.data import TrainingData
from epicrisis_training.ner.examples import LENGTH_STEP, Example, make_batches, make_examples
from epicrisis_training.ner.export import export_tagger
from epicrisis_training.ner.heads import HEADS
from epicrisis_training.ner.network import TaggerNetwork
from epicrisis_training.ner.recipe import Recipe
from epicrisis_training.ner.screen import train_screen
from epicrisis_training.slimming import check_slimmable, slim
from epicrisis_training.vocabulary import prune

# New parts start from nothing, so they learn faster than the encoder.
_NEW_PARTS_RATE = 2e-3
# Generated notes differ between epochs, and one epoch would miss too many pieces.
_VOCABULARY_EPOCHS = 4
_SLIMMING_TOKENS = 60_000
_SCREEN_EPOCHS = 3


class Trainer:
    def __init__(self, recipe: Recipe, data: TrainingData) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.data, self.device = recipe, data, training_device()
        encoder, tokenizer = load_pretrained(recipe.encoder, layers=recipe.layers)
        if recipe.window > longest_input(encoder):
            raise ConfigurationError(f"With this encoder, window may be at most {longest_input(encoder)}.")
        if recipe.feed_forward:
            check_slimmable(encoder, recipe.feed_forward)
        if recipe.vocabulary:
            texts = [note.text for epoch in range(_VOCABULARY_EPOCHS) for note, _ in data.epoch(epoch)]
            tokenizer, rows = prune(tokenizer, texts, recipe.vocabulary, recipe.fold_case, recipe.all_scripts)
            keep_embeddings(encoder, rows)
        if recipe.encoder_dropout is not None:
            for module in encoder.modules():
                if isinstance(module, nn.Dropout):
                    module.p = recipe.encoder_dropout
        if self.device.type == "cpu":
            encoder.set_attn_implementation("eager")  # The fused kernel's backward pass is slow on CPUs.
        self.encoder = TextEncoder(tokenizer, data.lexicon(), recipe.window, recipe.overlap)
        centres = torch.from_numpy(data.clusters.centres)
        self.heads = [[kind] for kind in data.types] if recipe.head_per_type else [data.types]
        tags = sum(2 * len(types) + 1 for types in self.heads)
        self.network = TaggerNetwork(encoder, tags, centres, len(data.clusters.columns))
        self.head = HEADS[recipe.head](len(self.heads[0]))
        self.model = nn.ModuleList([self.network, self.head]).to(self.device)

    def fit(self, checkpoint: Path) -> None:
        pretrained = set(self.network.encoder.parameters())
        groups = [
            {"params": list(self.network.encoder.parameters()), "lr": self.recipe.learning_rate},
            {"params": [p for p in self.model.parameters() if p not in pretrained], "lr": _NEW_PARTS_RATE},
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        checkpoints = Checkpoints(checkpoint, self._fingerprint(), self.recipe.checkpoint_seconds)
        Loop(
            self.model, optimizer, self.recipe.epochs, self._batches, self._loss, self._report, checkpoints
        ).run()

    def slim(self, width: int) -> None:
        self.model.eval()
        batches = self._batches(self.recipe.epochs)[: math.ceil(_SLIMMING_TOKENS / self.recipe.batch_tokens)]
        slim(self.network, width, (to_tensors([each.inputs for each in b], self.device) for b in batches))

    def screen(self) -> dict[str, np.ndarray]:
        torch.manual_seed(self.recipe.seed)
        epochs = range(self.recipe.epochs, self.recipe.epochs + _SCREEN_EPOCHS)
        return train_screen(self.network, len(self.data.clusters.columns), self._batches, epochs)

    def tagging(self) -> Tagging:
        transitions = self.head.transitions.detach().cpu().numpy()
        return Tagging(self.encoder, self._run, transitions, self.data.types, self.recipe.recall_bias)

    def _fingerprint(self) -> str:
        digest = hashlib.sha256(
            self.recipe.model_dump_json(
                exclude={"checkpoint_seconds", "recall_bias", "screen"}
                | (set() if self.recipe.narrow_first else {"feed_forward"})
            ).encode()
        )
        for note, _ in self.data.epoch(0):
            digest.update(repr((note.text, note.spans)).encode())
        return digest.hexdigest()

    def _batches(self, epoch: int) -> list[list[Example]]:
        random = np.random.default_rng([self.recipe.seed, epoch])
        examples = make_examples(self.data.epoch(epoch), self.encoder, self.heads, random)
        return make_batches(examples, self.recipe.batch_tokens, random)

    def _scores(self, sequences: Sequence[Inputs]) -> Tensor:
        with mixed_precision(self.device):
            scores: Tensor = self.network(**to_tensors(sequences, self.device, LENGTH_STEP))
        return scores.float()

    def _loss(self, batch: list[Example]) -> Tensor:
        targets = to_tensors([example.targets for example in batch], self.device)
        scores = self._scores([example.inputs for example in batch]).take_along_dim(
            targets["heads"][..., None], 1
        )
        present = targets["attention_mask"].bool()
        # Heads share their transitions, so each is scored as further rows of the batch.
        scores, allowed = (
            torch.cat(each.chunk(len(self.heads), -1)) for each in (scores, targets["allowed"])
        )
        loss: Tensor = self.head(scores, allowed, present.repeat(len(self.heads), 1)) / present.sum()
        return loss

    @torch.no_grad()
    def _run(self, sequences: Sequence[Inputs]) -> list[Floats]:
        batches = (sequences[first : first + 16] for first in range(0, len(sequences), 16))
        return [row for batch in batches for row in self._scores(batch).cpu().numpy()]

    def _report(self, epoch: int) -> None:
        for name, documents in self.data.dev.items():
            scores = score_spans(documents, self.tagging().tag)
            print(
                f"epoch {epoch + 1}, {name}: F1 {scores.f1}, hidden {scores.hidden}, kept {scores.kept}",
                flush=True,
            )


def train_tagger(recipe: Recipe, root: Path, out: Path) -> Manifest:
    """Goes on from the checkpoint beside `out`, if an earlier run left one."""
    check_replaceable(out)
    out = out.resolve()
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    data = TrainingData(recipe, root)
    trainer = Trainer(recipe, data)
    if recipe.feed_forward and recipe.narrow_first:
        trainer.slim(recipe.feed_forward)
    trainer.fit(checkpoint)
    if recipe.feed_forward and not recipe.narrow_first:
        trainer.slim(recipe.feed_forward)
    manifest = Manifest(
        task=recipe.task,
        name=recipe.name or out.name,
        languages=data.languages,
        labels=data.types,
        settings=recipe.model_dump(include={"recall_bias", "screen"}, exclude_none=True),
        recipe=recipe.model_dump(mode="json"),
        seed=recipe.seed,
        training_data=data.credits,
    )
    samples = [note.text for note, _ in islice(data.epoch(0), 8)]
    transitions = trainer.tagging().transitions
    screen = trainer.screen() if recipe.screen else None
    export_tagger(
        trainer.network.cpu(), trainer.encoder, transitions, manifest, out, samples, data.dev, screen
    )
    checkpoint.unlink()
    return manifest
