"""What the coders that are networks share: windows, the loss, the loop and the export."""

import sys
from collections.abc import Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint as recomputed

from epicrisis_coding.classifiers.classification import Floats
from epicrisis_coding.classifiers.windowed import cut_windows
from epicrisis_shared.bundle import Bundle, seal
from epicrisis_shared.runner import Inputs
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.lexicon import Lexicon
from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.networks import WindowNetwork
from epicrisis_training.coder.recipe import Recipe
from epicrisis_training.coder.scoring import DEPTH, average_precision
from epicrisis_training.encoders import describe_pretrained, keep_embeddings, load_pretrained, to_tensors
from epicrisis_training.graphs import check_graphs, write_graphs
from epicrisis_training.loop import Checkpoints, Loop, mixed_precision, training_device
from epicrisis_training.vocabulary import prune

_CPU = torch.device("cpu")
_CHECKED_NOTES, _CHECKED_LABELS = 16, 10
_REPORTED_NOTES = 100


class NeuralCoder:
    def __init__(self, recipe: Recipe, dataset: Dataset) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.dataset, self.device = recipe, dataset, training_device()
        pretrained, tokenizer = load_pretrained(recipe.encoder, layers=recipe.layers)
        if recipe.vocabulary:
            texts = [note.text for note in dataset.with_titles]
            tokenizer, rows = prune(tokenizer, texts, recipe.vocabulary, recipe.fold_case)
            keep_embeddings(pretrained, rows)
        self.encoder = TextEncoder(tokenizer, Lexicon.build(), recipe.window, recipe.overlap)
        self.windows = [self.cut(note.text) for note in dataset.train]
        self.targets = dataset.targets(dataset.train)
        counts = torch.from_numpy(self.targets.sum(axis=0)).to(self.device)
        # Cui et al. (2019): a label weighs the inverse of its effective number of notes.
        weights = (1 - recipe.balance) / (1 - recipe.balance**counts)
        self.positive_weights = weights * counts.sum() / (weights @ counts)
        priors = (counts / (len(dataset.train) + 1)).logit()
        self.network = self.build(pretrained.to(self.device), priors).to(self.device)

    def build(self, pretrained: Any, priors: Tensor) -> WindowNetwork:
        """`priors` are the labels' logits before any text is read."""
        raise NotImplementedError

    def fit(self, checkpoint: Path) -> None:
        recipe, pretrained = self.recipe, set(self.network.get_submodule("encoder").parameters())
        parameters = list(self.network.parameters())
        groups = [
            {"params": [p for p in parameters if p in pretrained], "lr": recipe.learning_rate},
            {"params": [p for p in parameters if p not in pretrained], "lr": recipe.head_learning_rate},
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        checkpoints = Checkpoints(
            checkpoint / "state", self.dataset.fingerprint(recipe), recipe.checkpoint_seconds
        )
        Loop(
            self.network, optimizer, recipe.epochs, self._batches, self.loss, self._report, checkpoints
        ).run()

    @torch.no_grad()
    def predict(self, windows: Sequence[Inputs]) -> Floats:
        """The logits of one note."""
        return self._logits([windows])[0].cpu().numpy()

    def export(self, draft: Bundle) -> None:
        network, manifest = self.network.cpu().eval(), draft.manifest
        network.prepare_export()
        manifest.settings |= self.recipe.model_dump(include={"window", "overlap"})
        manifest.settings["outputs"] = len(self.dataset.labels)
        manifest.training_data.append(describe_pretrained(self.recipe.encoder)[1])
        samples = [*self.cut("One."), *(windows[0] for windows in self.windows[:_CHECKED_NOTES])]
        self.encoder.save(draft.folder)
        write_graphs(network, to_tensors(samples[:2], _CPU), draft.folder)
        seal(draft)
        check_graphs(draft, samples, partial(self._drift, samples))

    def cut(self, text: str) -> list[Inputs]:
        return [inputs for _, inputs in cut_windows(self.encoder, self.encoder.encode(text))]

    def _batches(self, epoch: int) -> list[list[int]]:
        """Whole notes, by their numbers."""
        order = np.random.default_rng([self.recipe.seed, epoch]).permutation(len(self.windows))
        tokens = np.cumsum([len(self.windows[n]) for n in order]) * self.recipe.window
        cuts = np.flatnonzero(np.diff(tokens // self.recipe.batch_tokens)) + 1
        return [batch.tolist() for batch in np.split(order, cuts)]

    def _logits(self, notes: Sequence[Sequence[Inputs]]) -> Tensor:
        at_once = max(1, 2 * self.recipe.batch_tokens // self.recipe.window)
        parts = list(batched((window for windows in notes for window in windows), at_once, strict=False))
        # A long note's parts are computed again in the backward pass, so memory holds one at a time.
        read = self._read if len(parts) == 1 else partial(recomputed, self._read, use_reentrant=False)
        by_note = torch.split(torch.cat([read(part) for part in parts]), list(map(len, notes)))
        return torch.stack([(each[:, 0].softmax(0) * each[:, 1]).sum(0) for each in by_note])

    def _read(self, windows: Sequence[Inputs]) -> Tensor:
        with mixed_precision(self.device):
            log_weights, logits, _ = self.network.read(**to_tensors(windows, self.device))
        return torch.stack([log_weights.float(), logits.float()], 1)

    def loss(self, batch: list[int]) -> Tensor:
        logits = self._logits([self.windows[n] for n in batch])
        targets = torch.from_numpy(self.targets[batch].toarray()).to(self.device)
        losses = nn.functional.binary_cross_entropy_with_logits(
            logits, targets, pos_weight=self.positive_weights, reduction="none"
        )
        return losses.sum(1).mean()

    def _report(self, epoch: int) -> None:
        if dev := [note for note in self.dataset.dev if note.codes and note.text.strip()][:_REPORTED_NOTES]:
            labels, logits = self.dataset.labels, map(self.predict, (self.cut(note.text) for note in dev))
            ranked = ([labels[n] for n in np.argsort(-each)[:DEPTH]] for each in logits)
            mean = fmean(map(average_precision, ranked, (set(note.codes) for note in dev), strict=True))
            print(f"epoch {epoch + 1}: MAP {mean:.4f} on {len(dev)} dev notes", file=sys.stderr)

    @torch.no_grad()
    def _drift(self, windows: Sequence[Inputs], outputs: Sequence[Floats]) -> float:
        """How far the probabilities of the likeliest labels move. The rest stay near 0 whatever happens."""
        expected = torch.cat([self.network.read(**to_tensors([each], _CPU)).logits for each in windows])
        best, labels = expected.topk(min(_CHECKED_LABELS, expected.shape[1]))
        found = torch.from_numpy(np.stack(outputs)[:, 1]).take_along_dim(labels, 1)
        return (found.sigmoid() - best.sigmoid()).abs().mean().item()
