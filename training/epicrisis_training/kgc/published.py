"""The paper's training: every query against all entities, with binary cross-entropy and Adam."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from epicrisis_kgc.graph import Graph, Ints
from epicrisis_kgc.links import Links, both_ways
from epicrisis_training.kgc.lowfer import PublishedLowFER
from epicrisis_training.kgc.recipe import Published


class PublishedMethod:
    def __init__(
        self, graph: Graph, facts: Ints, dimensions: int, recipe: Published, device: torch.device
    ) -> None:
        self._recipe, self._device = recipe, device
        self._links, self._queries = Links(graph, facts), np.unique(both_ways(facts)[:, :2], axis=0)
        sizes = len(graph.ids), self._links.role_count, dimensions, recipe.relation_dimensions, recipe.rank
        self.model = PublishedLowFER(*sizes, recipe.dropouts).to(device)
        self._optimizer = torch.optim.Adam(self.model.parameters(), recipe.learning_rate, fused=True)

    def epoch(self, start: float, end: float) -> Iterator[float]:
        shuffled = self._queries[torch.randperm(len(self._queries)).numpy()]
        # Even batches, since batch norm cannot take a last one of a single query.
        for queries in np.array_split(shuffled, max(1, len(shuffled) // self._recipe.batch_queries)):
            logits = self.model(*torch.from_numpy(queries).to(self._device).T)
            targets = torch.zeros_like(logits)
            targets[tuple(map(torch.from_numpy, self._links.all_answers(*queries.T)))] = 1
            targets = (targets * (1 - self._recipe.label_smoothing) + 1 / targets.shape[1]).clamp(max=1)
            loss = functional.binary_cross_entropy_with_logits(logits, targets)
            self._optimizer.zero_grad()
            torch.autograd.backward(loss)
            self._optimizer.step()
            yield loss.item()

    def state_dict(self) -> dict[str, Any]:
        return self._optimizer.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._optimizer.load_state_dict(state)
