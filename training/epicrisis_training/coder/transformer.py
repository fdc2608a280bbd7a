"""A transformer with per-label attention over the whole note."""

import math
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.coder.association import associated_terms
from epicrisis_training.coder.networks import LabelAttention
from epicrisis_training.coder.neural import NeuralCoder
from epicrisis_training.encoders import longest_input

_SEED_PIECES = 8
# The logits, of attention and of the label, that a token starts with if it matches a label's seed exactly.
_QUERY_LOGIT, _VALUE_LOGIT = 16, 6


class TransformerCoder(NeuralCoder):
    @torch.no_grad()
    def build(self, pretrained: Any, priors: Tensor) -> LabelAttention:
        if self.recipe.window > (longest := longest_input(pretrained)):
            raise ConfigurationError(f"With this encoder, window may be at most {longest}.")
        if self.device.type == "cpu":
            pretrained.set_attn_implementation("eager")  # The fused kernel's backward pass is slow on CPUs.
        network = LabelAttention(pretrained, len(priors)).to(self.device).eval()
        centre, seeds = self._seeds(network)
        seeds /= math.sqrt(len(centre))
        network.centre.copy_(centre)
        network.queries.weight.copy_(_QUERY_LOGIT * seeds)
        network.values.weight.copy_(_VALUE_LOGIT * seeds)
        network.values.bias.copy_(priors - _VALUE_LOGIT / 2)
        return network

    def _seeds(self, network: LabelAttention) -> tuple[Tensor, Tensor]:
        """The mean state of a word piece, and for each label the direction of the pieces that go with it.

        A query that starts at random needs many more notes than most codes have to find its words.
        """
        notes = self.dataset.with_titles
        found = [np.unique(self.encoder.encode(note.text).ids) for note in notes]
        pieces, columns = np.unique(np.concatenate(found), return_inverse=True)
        starts = np.cumulative_sum(list(map(len, found)), include_initial=True)
        presence = sparse.csr_array((np.ones(len(columns), bool), columns, starts))
        prefix, suffix = self.encoder.prefix, self.encoder.suffix
        alone = torch.tensor([[*prefix, piece, *suffix] for piece in pieces], device=self.device)
        states = torch.cat(
            [network.states(ids, torch.ones_like(ids))[:, len(prefix)] for ids in torch.split(alone, 512)]
        )
        centre = states.mean(0)
        states = nn.functional.normalize(states - centre)
        chosen = associated_terms(presence, self.dataset.targets(notes), _SEED_PIECES)
        seeds = [states.new_tensor(correlations**4) @ states[terms] for terms, correlations in chosen]
        return centre, nn.functional.normalize(torch.stack(seeds))
