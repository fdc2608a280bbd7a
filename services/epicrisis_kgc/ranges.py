"""Which entities can answer a role: by their types, or else by the roles that they have."""

from functools import lru_cache

import numpy as np

from epicrisis_kgc.graph import Flags, Graph
from epicrisis_kgc.links import Links

# So that a few mistaken facts cannot open a relation to a whole type, it needs this share or this many.
_LEAST_TYPE_SHARE, _ENOUGH_OF_A_TYPE = 0.02, 10
# Two roles clash when they share less than this part of the entities that chance would give them.
_CLASH, _LEAST_EXPECTED = 0.02, 2
_BYTES_REMEMBERED = 1 << 27


class Ranges:
    def __init__(self, graph: Graph, links: Links) -> None:
        self._type_names = sorted({"", *graph.types})
        numbers = {name: number for number, name in enumerate(self._type_names)}
        self._types = np.array([numbers[name] for name in graph.types])
        self._entities, roles, _ = links.queries()
        self._roles = roles ^ 1  # An entity that has a role answers its reverse.
        cells = self._roles * len(numbers) + self._types[self._entities]
        counts = np.bincount(cells, minlength=links.role_count * len(numbers)).reshape(links.role_count, -1)
        counts[:, 0] = 0
        self._usual = (counts >= _ENOUGH_OF_A_TYPE) | (
            counts > _LEAST_TYPE_SHARE * counts.sum(1, keepdims=True)
        )
        self.members = lru_cache(_BYTES_REMEMBERED // len(graph.ids))(self._members)

    def types(self, role: int) -> list[str]:
        return [self._type_names[number] for number in np.flatnonzero(self._usual[role])]

    def rules_out(self, entity: int, role: int) -> bool:
        """Only a stated type does: what roles suggest is too weak to refuse a request on."""
        kind, usual = self._types[entity], self._usual[role]
        return bool(kind and not usual[kind] and usual.any() and not self.members(role)[entity])

    def _members(self, role: int) -> Flags:
        seen = np.bincount(self._entities[self._roles == role], minlength=len(self._types)) > 0
        by_type = (self._types > 0) & self._usual[role].any()
        return seen | np.where(
            by_type, self._usual[role, self._types], False if by_type.all() else self._alike(seen)
        )

    def _alike(self, seen: Flags) -> Flags:
        """Entities with a role that some of `seen` have too, and with none that clashes with theirs."""
        entities, roles = self._entities, self._roles
        shared = np.bincount(roles, seen[entities])
        expected = np.bincount(roles) * seen.mean()
        clashes = (expected >= _LEAST_EXPECTED) & (shared < _CLASH * expected)
        alike = np.zeros(len(seen), bool)
        alike[entities[shared[roles] > 0]] = True
        alike[entities[clashes[roles]]] = False
        return alike
