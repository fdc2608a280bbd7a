"""The default training. A step reads and writes only the entities of its batch and its shared negatives."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from epicrisis_kgc.graph import Graph, Ints
from epicrisis_kgc.links import forward
from epicrisis_kgc.scorer import IMPOSSIBLE
from epicrisis_training.kgc.lowfer import ComplexLowFER
from epicrisis_training.kgc.methods import reflexive_roles
from epicrisis_training.kgc.recipe import Sampled

_START_SPREAD = 0.1
_GROUP, _HOPS = 16, 2


class SampledMethod:
    """`recipe` has every value set."""

    def __init__(
        self, graph: Graph, facts: Ints, dimensions: int, recipe: Sampled, device: torch.device
    ) -> None:
        self._recipe, self._device, self._count = recipe, device, len(graph.ids)
        self._links = torch.from_numpy(forward(facts))
        self._reflexive = torch.from_numpy(reflexive_roles(facts, len(graph.relations))).to(device)
        self.model = ComplexLowFER(self._count, 2 * len(graph.relations), dimensions)
        for table in (self.model.entities, self.model.relations):
            torch.nn.init.normal_(table, std=_START_SPREAD)
        self.model.to(device)
        self._squares = {name: torch.zeros_like(value) for name, value in self.model.state_dict().items()}

        self._is_sampled = self._count > recipe.negatives + 2 * recipe.batch_triples
        degrees = torch.bincount(self._links[:, ::2].flatten(), minlength=self._count)
        draws = recipe.negatives / self._count + degrees * min(1, recipe.batch_triples / len(facts))
        # A candidate stands for as many entities as its chance of being drawn falls short of one.
        self._log_weights = (-torch.log(-torch.expm1(-draws)) * self._is_sampled).to(device)

    def epoch(self, start: float, end: float) -> Iterator[float]:
        links = self._links[torch.randperm(len(self._links))]
        if self._recipe.local_batches:
            links = _in_local_groups(links, self._count)
        batches = torch.split(links.to(self._device), self._recipe.batch_triples)
        for batch, done in zip(batches, np.linspace(start, end, len(batches), endpoint=False), strict=True):
            self.model.is_held = bool(done < self._recipe.release)
            yield self._step(batch, 1 - done)

    def state_dict(self) -> dict[str, Any]:
        return self._squares

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._squares = {name: squares.to(self._device) for name, squares in state.items()}

    def _step(self, batch: Tensor, decay: float) -> float:
        model, recipe = self.model, self._recipe
        ends, roles = batch[:, ::2].T.flatten(), torch.cat([batch[:, 1], batch[:, 1] + 1])
        drawn = (
            torch.randint(self._count, (recipe.negatives,)) if self._is_sampled else torch.arange(self._count)
        )
        rows, places = torch.unique(torch.cat([ends, drawn.to(self._device)]), return_inverse=True)
        subjects = places[: len(ends)]
        vectors = model.entities.detach().index_select(0, rows).requires_grad_()
        # So that a short last batch weighs no more than its triples.
        size = 2 * min(recipe.batch_triples, len(self._links))
        loss = self._loss(vectors, rows, subjects, roles) / size

        dense = ["relations"] if model.is_held else ["relations", "U", "V"]
        gradient, *others = torch.autograd.grad(loss, [vectors, *map(model.get_parameter, dense)])
        with torch.no_grad():
            strength = (recipe.regularisation or 0) / size
            _add_n3(gradient, vectors, 2 * strength * subjects.bincount(minlength=len(rows)))
            _add_n3(others[0], model.relations, strength * roles.bincount(minlength=len(model.relations)))
            squares = self._squares["entities"].index_select(0, rows)
            _adagrad(vectors, gradient, squares, decay * recipe.learning_rate)
            self._squares["entities"].index_copy_(0, rows, squares)
            model.entities.index_copy_(0, rows, vectors)
            for name, other in zip(dense, others, strict=True):
                rate = recipe.learning_rate if name == "relations" else recipe.projection_rate
                _adagrad(model.get_parameter(name), other, self._squares[name], decay * rate)
        return loss.item()

    def _loss(self, vectors: Tensor, rows: Tensor, subjects: Tensor, roles: Tensor) -> Tensor:
        """`subjects` are places in `rows`: the batch's heads, then its tails."""
        answers, inputs = subjects.roll(len(subjects) // 2), vectors.index_select(0, subjects)
        offsets = self._offsets(rows, subjects, roles, answers)
        logits = torch.addmm(offsets, self.model.queries(inputs, roles), vectors.T)
        loss = functional.cross_entropy(logits, answers, reduction="sum")
        if weight := self._recipe.relation_prediction:
            role_logits = self.model.role_logits(inputs, inputs.roll(len(inputs) // 2, 0))
            loss = loss + weight * functional.cross_entropy(role_logits, roles, reduction="sum")
        return loss

    def _offsets(self, rows: Tensor, subjects: Tensor, roles: Tensor, answers: Tensor) -> Tensor:
        """What turns the softmax over the candidates into an estimate of that over all entities."""
        offsets = self._log_weights[rows].repeat(len(subjects), 1)
        if self._recipe.local_batches:
            # A link's own group is there for certain, so each of its entities stands only for itself.
            count = len(subjects) // 2
            members = torch.arange(count)[:, None] // _GROUP * _GROUP + torch.arange(_GROUP)
            members = members.clamp(max=count - 1).to(self._device)
            offsets.scatter_(1, subjects[torch.cat([members, members + count], dim=1)].repeat(2, 1), 0)
        offsets.scatter_(1, subjects[:, None], IMPOSSIBLE * ~self._reflexive[roles, None])
        return offsets.scatter_(1, answers[:, None], 0)


def _in_local_groups(links: Tensor, entity_count: int) -> Tensor:
    """Shuffled groups of nearby links. An entity's neighbours are its hardest negatives, and seldom drawn."""
    labels, keys, ends = torch.rand(entity_count), [], links[:, ::2]
    for _ in range(_HOPS + 1):
        keys.append(least := labels[ends].amin(dim=1))
        labels = labels.scatter_reduce(0, ends.flatten(), least.repeat_interleave(2), "amin")
    links = links[np.lexsort([key.numpy() for key in keys])]
    whole = len(links) // _GROUP
    groups = links[: whole * _GROUP].view(whole, _GROUP, 3)[torch.randperm(whole)]
    return torch.cat([groups.flatten(0, 1), links[whole * _GROUP :]])


def _add_n3(gradient: Tensor, vectors: Tensor, weights: Tensor) -> None:
    """Adds that of each row's cubed complex moduli. Written out, it takes a quarter of autograd's passes."""
    parts = vectors.view(len(vectors), 2, -1)
    moduli = parts[:, 0].square().addcmul_(parts[:, 1], parts[:, 1]).sqrt_().mul_(3 * weights[:, None])
    gradient.view_as(parts).addcmul_(parts, moduli[:, None])


def _adagrad(values: Tensor, gradient: Tensor, squares: Tensor, rate: float) -> None:
    """torch's own takes rows only as sparse tensors, which cost several times as much."""
    values.addcdiv_(gradient, squares.addcmul_(gradient, gradient).sqrt().add_(1e-10), value=-rate)
