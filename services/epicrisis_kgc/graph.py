"""A graph's entities, relations and facts, and how a bundle stores them."""

import hashlib
import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.terms.entries import Entry

Ints = NDArray[np.integer[Any]]
Floats = NDArray[Any]
Flags = NDArray[np.bool_]

_WORDS, _FACTS = "graph.json", "facts.npy"


@dataclass(frozen=True)
class Graph:
    ids: list[str]
    names: list[list[str]]
    """For each entity, the preferred one first. There may be none."""
    types: list[str]
    relations: list[str]
    facts: Ints
    """Distinct, sorted rows of head, relation and tail, as positions in those lists."""

    @classmethod
    def build(cls, triples: Iterable[Sequence[str]], entries: Mapping[str, Entry]) -> tuple[Self, Ints]:
        """Also gives each triple's row in `facts`. The order of the triples does not change the graph."""
        entities: dict[str, int] = defaultdict(count().__next__)
        relations: dict[str, int] = defaultdict(count().__next__)
        numbers = array("i")
        for head, relation, tail in triples:
            numbers.extend((entities[head], relations[relation], entities[tail]))
        ids, labels = sorted(entities), sorted(relations)
        entity_ranks, relation_ranks = (
            np.argsort([seen[key] for key in keys]) for seen, keys in ((entities, ids), (relations, labels))
        )
        heads, kinds, tails = np.array(numbers).reshape(-1, 3).T
        shape = (len(ids), len(labels), len(ids))
        keys = np.ravel_multi_index((entity_ranks[heads], relation_ranks[kinds], entity_ranks[tails]), shape)
        keys, rows = np.unique(keys, return_inverse=True)
        described = [entries.get(id) or Entry(id, []) for id in ids]
        facts = np.stack(np.unravel_index(keys, shape), axis=1).astype(np.int32)
        return cls(ids, [e.names for e in described], [e.type for e in described], labels, facts), rows

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        return cls(**json.loads(bundle.file(_WORDS).read_bytes()), facts=np.load(bundle.file(_FACTS)))

    def save(self, folder: Path) -> None:
        words = {name: value for name, value in vars(self).items() if name != "facts"}
        (folder / _WORDS).write_text(json.dumps(words, separators=(",", ":")), encoding="utf-8")
        np.save(folder / _FACTS, self.facts)

    def name(self, entity: int) -> str:
        return next(iter(self.names[entity]), self.ids[entity])

    def fingerprint(self) -> str:
        """Of all that a model depends on."""
        described = json.dumps([self.ids, self.relations]).encode() + self.facts.astype("<i4").tobytes()
        return hashlib.sha256(described).hexdigest()[:16]
