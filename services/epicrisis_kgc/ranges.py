"""Which entities can answer a role: by their types, or else by the roles that they have."""

from functools import cache, cached_property

import numpy as np

from epicrisis_kgc.graph import Flags, Graph, Ints
from epicrisis_kgc.links import both_ways

# A few mistaken facts must not open a relation to their whole type.
_LEAST_TYPE_SHARE = 0.01
# Two roles clash when they share less than this part of the entities that chance would give them.
_CLASH = 0.02
_LEAST_EXPECTED = 2


class Ranges:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._type_names = sorted({"", *graph.types})
        numbers = {name: number for number, name in enumerate(self._type_names)}
        self._types = np.array([numbers[name] for name in graph.types])
        self.members = cache(self._members)
        self._answers = cache(self._find_answers)

    def types(self, role: int) -> list[str]:
        return [self._type_names[number] for number in np.flatnonzero(self._answers(role)[1])]

    def rules_out(self, entity: int, role: int) -> bool:
        """Only a stated type does: what roles suggest is too weak to refuse a request on."""
        return bool(self._types[entity] and self._answers(role)[1].any() and not self.members(role)[entity])

    def _members(self, role: int) -> Flags:
        seen, usual = self._answers(role)
        by_type = (self._types > 0) & usual.any()
        return seen | np.where(by_type, usual[self._types], False if by_type.all() else self._alike(seen))

    def _find_answers(self, role: int) -> tuple[Flags, Flags]:
        """The entities that have answered the role, and the types that are usual among them."""
        facts = self._graph.facts
        answers = facts[facts[:, 1] == role // 2, 0 if role % 2 else 2]
        usual = np.bincount(self._types[answers], minlength=len(self._type_names))
        usual[0] = 0
        return np.bincount(answers, minlength=len(self._types)) > 0, usual > _LEAST_TYPE_SHARE * usual.sum()

    def _alike(self, seen: Flags) -> Flags:
        """Entities with a role that some of `seen` have too, and with none that clashes with theirs."""
        entities, roles = self._roles
        shared = np.bincount(roles, seen[entities])
        expected = np.bincount(roles) * seen.mean()
        clashes = (expected >= _LEAST_EXPECTED) & (shared < _CLASH * expected)
        alike = np.zeros(len(seen), bool)
        alike[entities[shared[roles] > 0]] = True
        alike[entities[clashes[roles]]] = False
        return alike

    @cached_property
    def _roles(self) -> tuple[Ints, Ints]:
        links, count = both_ways(self._graph.facts), 2 * len(self._graph.relations)
        return np.divmod(np.unique(links[:, 0] * count + links[:, 1]), count)
