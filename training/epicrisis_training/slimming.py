"""Narrows a trained encoder's feed-forward layers, which take most of its time, without more training."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from epicrisis_shared.errors import ConfigurationError

_REMOVED_AT_ONCE = 32
_DAMPING = 1e-3


def check_slimmable(encoder: Any, width: int) -> None:
    layers = getattr(getattr(encoder, "encoder", None), "layer", [None])
    if not hasattr(layers[0], "intermediate") or width > encoder.config.intermediate_size:
        raise ConfigurationError("feed_forward needs an encoder built like BERT, and at least that wide.")


@torch.no_grad()
def slim(network: Any, width: int, batches: Iterable[Mapping[str, Tensor]]) -> None:
    """Drops the neurons that the rest can best stand in for, on these batches, and lets the rest do so."""
    layers = network.encoder.encoder.layer
    for layer, moments in zip(layers, _second_moments(network, layers, batches), strict=True):
        wide, narrow = layer.intermediate.dense, layer.output.dense
        weights = torch.column_stack([narrow.weight, narrow.bias]).double()
        kept = _neurons_to_keep(weights, moments, width)
        refitted = torch.linalg.solve(moments[kept][:, kept], moments[kept] @ weights.T).T.float()
        _replace(wide, wide.weight[kept[:-1]], wide.bias[kept[:-1]])
        _replace(narrow, refitted[:, :-1], refitted[:, -1])
    network.encoder.config.intermediate_size = width


def _second_moments(network: Any, layers: Any, batches: Iterable[Mapping[str, Tensor]]) -> list[Tensor]:
    """Of each layer's neurons, and of a last, constant one that carries the bias."""
    seen: list[Tensor] = []
    hooks = [layer.intermediate.register_forward_hook(lambda *call: seen.append(call[2])) for layer in layers]
    totals: list[Any] = [0] * len(layers)
    for batch in batches:
        network(**batch)
        for number, neurons in enumerate(seen):
            rows = nn.functional.pad(neurons[batch["attention_mask"].bool()], (0, 1), value=1)
            totals[number] += (rows.T @ rows).double()
        seen.clear()
    for hook in hooks:
        hook.remove()
    for total in totals:
        total.diagonal().add_(_DAMPING * total.diagonal().mean())
    return totals


def _neurons_to_keep(weights: Tensor, moments: Tensor, width: int) -> Tensor:
    """As in Optimal Brain Surgeon. The constant neuron stays, and stays last."""
    kept = torch.arange(len(moments), device=moments.device)
    targets = weights @ moments
    while (excess := len(kept) - 1 - width) > 0:
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(moments[kept][:, kept]))
        losses = (targets[:, kept] @ inverse).square().sum(0) / inverse.diagonal()
        losses[-1] = torch.inf
        kept = kept[losses.argsort()[min(excess, _REMOVED_AT_ONCE) :]].sort().values
    return kept


def _replace(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    layer.weight, layer.bias = nn.Parameter(weight.contiguous()), nn.Parameter(bias.contiguous())
    layer.out_features, layer.in_features = weight.shape
