"""A pretrained encoder that is also told each word's shape, spacing, word lists and clusters."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from epicrisis_shared.tagging.lexicon import LISTS
from epicrisis_shared.tagging.words import GAPS, SHAPES


class Neighbours(nn.Module):
    """A narrow convolution over five tokens, which a shallow encoder would need long to learn.

    Written as matrix products, which are fast in int8. It starts out adding nothing.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, width // 4)
        self.mix = nn.Linear(5 * (width // 4), width // 2)
        self.widen = nn.Linear(width // 2, width, bias=False)
        nn.init.zeros_(self.widen.weight)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        narrow = self.narrow(functional.layer_norm(states, states.shape[-1:])) * mask[..., None]
        padded, length = functional.pad(narrow, (0, 0, 2, 2)), states.shape[1]
        around = torch.cat([padded[:, shift : shift + length] for shift in range(5)], dim=-1)
        update: Tensor = self.widen(functional.gelu(self.mix(around)))
        return update


class TaggerNetwork(nn.Module):
    def __init__(self, encoder: Any, tags: int, centres: Tensor, clusterings: int) -> None:
        super().__init__()
        self.encoder = encoder
        embeddings, width = encoder.get_input_embeddings(), encoder.config.hidden_size
        self.shapes = nn.Parameter(torch.zeros(SHAPES, embeddings.embedding_dim))
        self.gaps = nn.Parameter(torch.zeros(GAPS, embeddings.embedding_dim))
        self.lists = nn.Parameter(torch.zeros(LISTS, embeddings.embedding_dim))
        self.centres = nn.Embedding.from_pretrained(centres)  # type: ignore[no-untyped-call]
        self.clusters = None
        if clusterings:
            self.clusters = nn.Linear(clusterings * centres.shape[1], embeddings.embedding_dim, bias=False)
            nn.init.zeros_(self.clusters.weight)
        self.before = Neighbours(embeddings.embedding_dim)
        self.after = Neighbours(width)
        self.dropout = nn.Dropout(0.1)
        self.classifier = nn.Linear(width, tags)

    def forward(self, input_ids: Tensor, cues: Tensor, attention_mask: Tensor) -> Tensor:
        shapes, gaps, flags = cues[..., 0], cues[..., 1], cues[..., 2]
        listed = (flags[..., None] // 2 ** torch.arange(LISTS, device=flags.device) % 2).to(self.lists.dtype)
        states = self.dropout(self.encoder.get_input_embeddings()(input_ids)) + listed @ self.lists
        states = states + functional.embedding(shapes, self.shapes) + functional.embedding(gaps, self.gaps)
        if self.clusters is not None:
            states = states + self.clusters(self.centres(cues[..., 3:]).flatten(2))
        # Embeddings are about a tenth the size of hidden states.
        states = states + 0.1 * self.before(states, attention_mask)
        states = self.encoder(inputs_embeds=states, attention_mask=attention_mask).last_hidden_state
        scores: Tensor = self.classifier(self.dropout(states + self.after(states, attention_mask)))
        return scores
