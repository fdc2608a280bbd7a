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
        """Multiplies the units' matrices in pairs: a step for each unit would leave a GPU idle."""
        tops = scores.detach().amax(-1)
        odds = (scores - tops[..., None]).exp()[:, :, None]
        identity = torch.eye(len(self.transitions), device=scores.device)
        steps = torch.where(present[:, 1:, None, None], self.transitions.exp() * odds[:, 1:], identity)
        steps = torch.cat([identity * odds[:, :1], steps], dim=1)
        total = (tops * present).sum(1)
        while steps.shape[1] > 1:
            if steps.shape[1] % 2:
                steps = torch.cat([steps, identity.expand_as(steps[:, :1])], dim=1)
            steps = steps[:, ::2] @ steps[:, 1::2]
            sizes = steps.detach().amax((-2, -1), keepdim=True)
            steps, total = steps / sizes, total + sizes.log().sum((1, 2, 3))
        return total + steps.sum((1, 2, 3)).log()


HEADS = {"linear": LinearHead, "crf": CrfHead}
