"""LowFER: a link's logit is SumPool(Uᵀe_s ∘ Vᵀr, k) · e_o.

The paper pools k neighbouring columns. Here U and V hold k blocks of d_e columns, and the blocks are summed.
That is the same model with its columns reordered, and far quicker to pool.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

ROOT_FLOOR = 1e-12


class LowFER(nn.Module):
    """Without the paper's normalisation and dropout, so that it is linear in each of its vectors."""

    def __init__(
        self, entities: int, roles: int, dimensions: int, relation_dimensions: int, rank: int
    ) -> None:
        super().__init__()
        self.rank = rank
        self.entities = nn.Parameter(nn.init.xavier_normal_(torch.empty(entities, dimensions)))
        self.relations = nn.Parameter(nn.init.xavier_normal_(torch.empty(roles, relation_dimensions)))
        self.U = nn.Parameter(torch.empty(dimensions, rank * dimensions).uniform_(-1, 1))
        self.V = nn.Parameter(torch.empty(relation_dimensions, rank * dimensions).uniform_(-1, 1))

    def forward(self, subjects: Tensor, roles: Tensor) -> Tensor:
        """A logit for every entity."""
        return self.queries(self.entities[subjects], roles) @ self.entities.T

    def queries(self, subjects: Tensor, roles: Tensor) -> Tensor:
        return self.pool(subjects @ self.U * self.gates(roles))

    def gates(self, roles: Tensor) -> Tensor:
        distinct, places = torch.unique(roles, return_inverse=True)
        return (self.relations[distinct] @ self.V).index_select(0, places)

    def pool(self, products: Tensor) -> Tensor:
        return products.view(len(products), self.rank, -1).sum(1)

    def role_logits(self, subjects: Tensor, answers: Tensor) -> Tensor:
        """The same logits, for every role between these vectors."""
        return (subjects @ self.U * answers.repeat(1, self.rank)) @ self.V.T @ self.relations.T


class PublishedLowFER(LowFER):
    def __init__(
        self,
        entities: int,
        roles: int,
        dimensions: int,
        relation_dimensions: int,
        rank: int,
        dropouts: tuple[float, float, float],
    ) -> None:
        super().__init__(entities, roles, dimensions, relation_dimensions, rank)
        self.before, self.after = nn.BatchNorm1d(dimensions), nn.BatchNorm1d(dimensions)
        self.dropouts = nn.ModuleList(map(nn.Dropout, dropouts))

    def queries(self, subjects: Tensor, roles: Tensor) -> Tensor:
        on_subjects, on_products, on_queries = self.dropouts
        pooled = self.pool(on_products(on_subjects(self.before(subjects)) @ self.U * self.gates(roles)))
        roots = pooled.sign() * (pooled.abs() + ROOT_FLOOR).sqrt()
        return on_queries(self.after(functional.normalize(roots)))  # type: ignore[no-any-return]


class ComplexLowFER(LowFER):
    """Starts as ComplEx, with the real parts in each vector's first half.

    While U and V are held there, a product with them only copies numbers, so it is skipped.
    """

    def __init__(self, entities: int, roles: int, dimensions: int) -> None:
        super().__init__(entities, roles, dimensions, dimensions, rank=2)
        self.is_held = True
        real, imaginary = torch.eye(dimensions).chunk(2, dim=1)
        self.U.data = torch.cat([real, real, imaginary, imaginary], dim=1)
        self.V.data = torch.cat([real, imaginary, -imaginary, real], dim=1)

    def queries(self, subjects: Tensor, roles: Tensor) -> Tensor:
        if not self.is_held:
            return super().queries(subjects, roles)
        (a, b), (c, d) = subjects.chunk(2, dim=1), self.relations.index_select(0, roles).chunk(2, dim=1)
        return torch.cat([a * c - b * d, a * d + b * c], dim=1)

    def role_logits(self, subjects: Tensor, answers: Tensor) -> Tensor:
        if not self.is_held:
            return super().role_logits(subjects, answers)
        (a, b), (c, d) = subjects.chunk(2, dim=1), answers.chunk(2, dim=1)
        return torch.cat([a * c + b * d, a * d - b * c], dim=1) @ self.relations.T
