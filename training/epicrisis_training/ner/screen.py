"""Trains the screen that spares a tagger the text in which nothing could be a span."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from epicrisis_shared.tagging.screen import KERNEL, MARGIN, suspicion
from epicrisis_shared.tagging.words import GAPS, SHAPES
from epicrisis_training.encoders import to_tensors
from epicrisis_training.ner.examples import Example
from epicrisis_training.ner.network import TaggerNetwork

_WIDTH, _RATE = 64, 3e-3
_DROPOUT = 0.1
_LEVELS = 32
_CPU = torch.device("cpu")


def train_screen(
    network: TaggerNetwork, clusterings: int, batches: Callable[[int], Sequence[list[Example]]], epochs: range
) -> dict[str, np.ndarray]:
    """Its tables start as projections of the tagger's, which know words that no training text holds."""
    weights = {
        "pieces": _project(network.encoder.get_input_embeddings().weight),
        "clusters": _project(network.centres.weight).repeat(clusterings, 1, 1),
        "shapes": torch.zeros(SHAPES, _WIDTH),
        "gaps": torch.zeros(GAPS, _WIDTH),
        "lists": torch.zeros(2, 256, _WIDTH),
        "kernels": torch.randn(2, KERNEL, _WIDTH, _WIDTH) / math.sqrt(KERNEL * _WIDTH),
        "biases": torch.zeros(2, _WIDTH),
        "out": torch.randn(_WIDTH + 1) / math.sqrt(_WIDTH),
    }
    optimizer = torch.optim.Adam([weight.requires_grad_() for weight in weights.values()], fused=True)
    for number, epoch in enumerate(epochs):
        for step, batch in enumerate(epoch_batches := batches(epoch)):
            done = (number + step / len(epoch_batches)) / len(epochs)
            optimizer.param_groups[0]["lr"] = _RATE * (1 - done)
            torch.autograd.backward(_loss(weights, batch))
            optimizer.step()
            optimizer.zero_grad()
    weights["pieces"] = (weights["pieces"] * _LEVELS).round() / _LEVELS  # So that the table compresses.
    return {name: weight.detach().half().numpy() for name, weight in weights.items()}


def _project(table: Tensor) -> Tensor:
    table = table.detach().cpu()
    rows = table @ torch.linalg.svd(table - table.mean(0), full_matrices=False).Vh[:_WIDTH].T
    return functional.pad(0.3 * rows / rows.std(correction=0).clamp(min=1e-6), (0, _WIDTH - rows.shape[1]))


def _loss(weights: dict[str, Tensor], batch: list[Example]) -> Tensor:
    inputs, targets = (to_tensors(part, _CPU) for part in zip(*batch, strict=True))
    # Without some of its pieces, it learns to go by shape and context too.
    ids = inputs["input_ids"] * (torch.rand(inputs["input_ids"].shape) > _DROPOUT)
    ids, cues = functional.pad(ids, (MARGIN, MARGIN)), functional.pad(inputs["cues"], (0, 0, MARGIN, MARGIN))
    logits = suspicion(weights, ids, cues).take_along_dim(targets["heads"], 1)
    present = targets["attention_mask"].bool()
    # Undecided spans allow every tag. A corpus that leaves a type unlabelled allows only some.
    may_be_span = ~targets["allowed"][..., 0] | targets["allowed"].all(-1)
    return functional.binary_cross_entropy_with_logits(logits[present], may_be_span[present].float())
