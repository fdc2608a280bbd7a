"""Losses over tags. A unit may allow several tags, which is how undecided spans are trained."""

import torch
from torch import Tensor, nn

_EXCLUDED = -1e4
# An inside tag with no beginning is unlikely but possible: forbidding it could cost a whole identifier.
_ORPHAN_PENALTY = -4.0


def default_transitions(types: int) -> Tensor:
    tags = torch.arange(2 * types + 1)
    inside, kinds = (tags % 2 == 0) & (tags > 0), (tags + 1) // 2
    return (inside & (kinds[:, None] != kinds)) * _ORPHAN_PENALTY


class LinearHead(nn.Module):
    transitions: Tensor

    def __init__(self, types: int) -> None:
        super().__init__()
        self.transitions = default_transitions(types)

    def forward(self, scores: Tensor, allowed: Tensor, present: Tensor) -> Tensor:
        """The summed loss. `scores` and `allowed` are [batch, units, tags]; `present` is false on padding."""
        losses = scores.logsumexp(-1) - scores.masked_fill(~allowed, _EXCLUDED).logsumexp(-1)
        return losses[present].sum()


class CrfHead(LinearHead):
    def __init__(self, types: int) -> None:
        super().__init__(types)
        self.transitions = nn.Parameter(default_transitions(types))

    def forward(self, scores: Tensor, allowed: Tensor, present: Tensor) -> Tensor:
        both = torch.cat([scores, scores.masked_fill(~allowed, _EXCLUDED)])
        every_path, right_paths = self.log_partition(both, present.repeat(2, 1)).chunk(2)
        # The per-unit loss keeps scores meaningful on their own, which decoding and span scores rely on.
        return ((every_path - right_paths).sum() + super().forward(scores, allowed, present)) / 2

    def log_partition(self, scores: Tensor, present: Tensor) -> Tensor:
        steps = self.transitions.exp()
        totals, *rows = scores.unbind(1)
        for row, real in zip(rows, present.unbind(1)[1:], strict=True):
            top = totals.detach().amax(-1, keepdim=True)
            totals = torch.where(real[:, None], ((totals - top).exp() @ steps).log() + top + row, totals)
        return totals.logsumexp(-1)


HEADS = {"linear": LinearHead, "crf": CrfHead}
