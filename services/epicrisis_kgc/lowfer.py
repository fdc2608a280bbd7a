"""A trained LowFER model, run through ONNX."""

import numpy as np

from epicrisis_kgc.graph import Floats, Ints
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import open_graph
from epicrisis_shared.search.arrays import map_array

QUERY_GRAPH, PRODUCT_GRAPH = "query.onnx", "products.onnx"
_NUMBERS_AT_ONCE = 1 << 22


class Embeddings:
    def __init__(self, bundle: Bundle, threads: int = 1) -> None:
        self._query, self._products = (
            open_graph(bundle, QUERY_GRAPH),
            open_graph(bundle, PRODUCT_GRAPH, threads=threads),
        )
        self._integers, self._scales = map_array(bundle, "entities"), map_array(bundle, "entity-scales")
        self._step = max(1, _NUMBERS_AT_ONCE // bundle.manifest.settings["width"])

    def vectors(self, entities: Ints) -> Floats:
        return np.asarray(self._integers[entities] * self._scales[entities, None])

    def queries(self, subjects: Ints, roles: Ints) -> Floats:
        """The vectors whose products with entities' vectors are logits."""
        parts = [
            self._query.run(None, {"subjects": self.vectors(subjects[part]), "roles": roles[part]})[0]
            for part in self._parts(len(subjects))
        ]
        return np.concatenate(parts)

    def all_logits(self, subjects: Ints, roles: Ints) -> Floats:
        return self.products(self.queries(subjects, roles))

    def products(self, queries: Floats) -> Floats:
        """With every entity. Each query is rounded to 8 bits by itself, so queries do not sway each other."""
        return np.asarray(self._products.run(None, {"queries": queries})[0])

    def logits(self, links: Ints) -> Floats:
        """Without that rounding."""
        parts = []
        for subjects, roles, answers in (links[part].T for part in self._parts(len(links))):
            _, firsts, places = np.unique(subjects << 32 | roles, return_index=True, return_inverse=True)
            parts.append(
                np.vecdot(self.queries(subjects[firsts], roles[firsts])[places], self.vectors(answers))
            )
        return np.concatenate(parts)

    def _parts(self, length: int) -> list[slice]:
        return [slice(first, first + self._step) for first in range(0, length or 1, self._step)]
