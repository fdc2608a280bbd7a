"""Networks that read one window. `epicrisis_coding.classifiers.windowed` says how windows add up."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from epicrisis_training.encoders import use_fused_attention

_CLUES = 3
_MEAN_GAIN = 8
# Within the range of fp16.
_MASKED = -1e4


class Reading(NamedTuple):
    """Of each window, for each label."""

    log_weights: Tensor
    logits: Tensor
    shares: Callable[[], Tensor]
    """Each token's, along the second axis. Training does not need them."""


class WindowNetwork(nn.Module):
    def read(self, input_ids: Tensor, kept: Tensor, attention_mask: Tensor) -> Reading:
        raise NotImplementedError

    def prepare_export(self) -> None:
        raise NotImplementedError

    def forward(self, input_ids: Tensor, kept: Tensor, attention_mask: Tensor) -> Tensor:
        log_weights, logits, shares = self.read(input_ids, kept, attention_mask)
        # The padding is for a window with fewer tokens than clues.
        best, places = functional.pad(shares().float(), (0, 0, 0, _CLUES)).topk(_CLUES, dim=1)
        return torch.cat([log_weights[:, None].float(), logits[:, None].float(), best, places.float()], 1)


class LabelAttention(WindowNetwork):
    """Each label attends to the encoder's tokens with a query of its own, and scores what it gathers."""

    def __init__(self, encoder: Any, labels: int) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.config.hidden_size
        self.centre = nn.Parameter(torch.zeros(width))
        self.queries, self.values = nn.Linear(width, labels, bias=False), nn.Linear(width, labels)

    def states(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        states: Tensor = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return states

    def read(self, input_ids: Tensor, kept: Tensor, attention_mask: Tensor) -> Reading:
        states = functional.layer_norm(
            self.states(input_ids, attention_mask) - self.centre, self.centre.shape
        )
        scores = self.queries(states).float() + _MASKED * (1 - kept[..., None])
        attention = scores.softmax(1)
        # The log of the softmax's divisor, without a second pass of exponentials.
        log_weights = scores.amax(1) - attention.amax(1).log()
        return Reading(log_weights, (attention * self.values(states)).sum(1), lambda: attention)

    def prepare_export(self) -> None:
        use_fused_attention(self.encoder)


class BiLstm(nn.Module):
    """Padding does not reach the backward direction. Packed sequences would see to that too, but slowly."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.onward, self.backward = (nn.LSTM(inputs, width, batch_first=True) for _ in range(2))

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        vectors = functional.layer_norm(vectors, vectors.shape[-1:])
        if torch.onnx.is_in_onnx_export():
            return self._as_operator(vectors, mask)
        mirror = (mask.sum(1, keepdim=True) - mask.cumsum(1))[..., None]
        backward = self.backward(vectors.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return torch.cat([self.onward(vectors)[0], backward], -1)

    def _as_operator(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """ONNX's own LSTM, which takes the lengths. Tracing torch's would fix the graph to one shape."""
        width = self.onward.hidden_size

        def both_ways(name: str) -> Tensor:
            stacked = torch.stack([lstm.get_parameter(name) for lstm in (self.onward, self.backward)])
            # ONNX has the output gate second, and torch has it last.
            return torch.cat([stacked[:, gate * width : (gate + 1) * width] for gate in (0, 3, 1, 2)], 1)

        biases = torch.cat([both_ways("bias_ih_l0"), both_ways("bias_hh_l0")], 1)
        weights = both_ways("weight_ih_l0"), both_ways("weight_hh_l0"), biases
        states = torch.onnx.ops.symbolic(
            "LSTM",
            (vectors.transpose(0, 1), *weights, mask.sum(1).int()),
            {"direction": "bidirectional", "hidden_size": width},
            dtype=vectors.dtype,
            shape=(vectors.shape[1], 2, vectors.shape[0], width),
        )
        return states.permute(2, 0, 1, 3).flatten(2)


class AttentiveLstm(WindowNetwork):
    """CLSTM, or SLSTM if there are no titles. `titles` has, for each row, the tokens that it averages."""

    def __init__(
        self, embeddings: Tensor, titles: list[list[int]], width: int, labels: int, window: int
    ) -> None:
        super().__init__()
        # One word's part in a mean is so small that the classifier would take too long to grow to it.
        self.gain = _MEAN_GAIN * (1 + len(titles) / window)
        self.encoder = nn.Embedding.from_pretrained(embeddings, freeze=False)  # type: ignore[no-untyped-call]
        self.note_lstm = BiLstm(embeddings.shape[1], width)
        self.titles: nn.Module = (
            _Titles(self.encoder, titles, width) if titles else _Fixed(torch.zeros(0, 2 * width))
        )
        self.queries, self.keys = nn.Linear(2 * width, width), nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(0.1)
        self.classifier = nn.Linear(2 * width, labels)
        nn.init.zeros_(self.classifier.weight)

    def read(self, input_ids: Tensor, kept: Tensor, attention_mask: Tensor) -> Reading:
        note = self.note_lstm(self.dropout(self.encoder(input_ids)), attention_mask)
        states, present = note, kept.to(note.dtype)
        if rows := len(titles := self.titles()):
            states = torch.cat([note, titles.expand(note.shape[0], -1, -1)], 1)
            present = functional.pad(present, (0, rows), value=1)
        scores = self.queries(states) @ self.keys(states).mT / math.sqrt(note.shape[-1] / 2)
        attention = (scores + _MASKED * (1 - present[:, None])).softmax(-1)
        # The mean of (states + attention @ states), as a weight for each state.
        weights = (present[:, None] + present[:, None] @ attention) / present.sum(1)[:, None, None]
        logits = self.classifier((weights @ states)[:, 0] * self.gain)

        def shares() -> Tensor:
            gains = torch.relu(note @ self.classifier.weight.T * weights.mT[:, : note.shape[1]]).float()
            return gains / (gains.sum(1, keepdim=True) + 1e-9)

        return Reading(kept.sum(1, keepdim=True).float().log().expand_as(logits), logits, shares)

    @torch.no_grad()
    def prepare_export(self) -> None:
        self.titles = _Fixed(self.titles())


class _Titles(nn.Module):
    tokens: Tensor
    starts: Tensor

    def __init__(self, embeddings: nn.Embedding, titles: list[list[int]], width: int) -> None:
        super().__init__()
        self.embeddings, self.lstm = embeddings, BiLstm(embeddings.embedding_dim, width)
        self.register_buffer("tokens", torch.tensor([token for row in titles for token in row]))
        self.register_buffer("starts", torch.tensor([0, *map(len, titles[:-1])]).cumsum(0))

    def forward(self) -> Tensor:
        rows = functional.embedding_bag(self.tokens, self.embeddings.weight, self.starts)[None]
        states: Tensor = self.lstm(rows, torch.ones_like(self.starts)[None])[0]
        # Their mean would only add a bias that varies with the window's length.
        return states - states.mean(0)


class _Fixed(nn.Module):
    def __init__(self, states: Tensor) -> None:
        super().__init__()
        self.states = nn.Parameter(states, requires_grad=False)

    def forward(self) -> Tensor:
        return self.states
