"""From what a curator types to an entity or a relation. Errors name the field, and never quote it."""

import heapq
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from rapidfuzz import fuzz, process

from epicrisis_kgc.graph import Graph, Ints
from epicrisis_shared.errors import InvalidRequestError, NotFoundError

_SHOWN = 5
_RELATIONS_SHOWN = 20
_LEAST_LIKENESS = 50
_MOST_COMPARED = 200
_ACCENT = re.compile("[\u0300-\u036f]")


def _plain(name: str) -> str:
    """Punctuation stays, since it tells CD4+ from CD4-."""
    if not name.isascii():
        name = _ACCENT.sub("", unicodedata.normalize("NFKD", name))
    return " ".join(name.casefold().replace("_", " ").split())


class Names:
    def __init__(self, graph: Graph, degrees: Ints) -> None:
        self._graph, self._degrees = graph, degrees
        self._ids = {id: entity for entity, id in enumerate(graph.ids)}
        plain = list(map(_plain, graph.relations))
        uses = Counter(plain)
        self._relations = {name: relation for relation, name in enumerate(plain) if uses[name] == 1}
        self._relations |= {name: relation for relation, name in enumerate(graph.relations)}

    def entity(self, text: str, field: str, fits: Callable[[int], bool]) -> int:
        """An id wins. Of those with the name, one that `fits` wins, and then one that prefers the name."""
        if (entity := self._ids.get(text)) is not None:
            return entity
        if not (found := self._owners.get(key := _plain(text))):
            nearest = self._list([entity for entity, _ in self.search(text[:_MOST_COMPARED], _SHOWN)])
            hint = f"The nearest are: {nearest}." if nearest else "/kgc/entities searches the graph."
            raise NotFoundError(f"{field}: No entity has this id or name. {hint}")
        found = list(filter(fits, found)) or found
        found = [entity for entity in found if _plain(self._graph.name(entity)) == key] or found
        if len(found) > 1:
            raise InvalidRequestError(
                f"{field}: {len(found)} entities have this name. Give an id: {self._list(found)}."
            )
        return found[0]

    def relation(self, text: str, field: str) -> int:
        if (relation := self._relations.get(text, self._relations.get(_plain(text)))) is not None:
            return relation
        ranked = process.extract(
            text[:_MOST_COMPARED], self._graph.relations, processor=_plain, limit=_RELATIONS_SHOWN
        )
        nearest = ", ".join(name for name, _, _ in ranked)
        raise NotFoundError(f"{field}: The graph has no such relation. The nearest are: {nearest}.")

    def search(self, text: str, count: int) -> list[tuple[int, str]]:
        """Entities, each with the name that matched: first those that hold every word, then misspellings."""
        if not (typed := _plain(text)):
            return []
        keys = self._keys
        for word in sorted(set(typed.split()), key=len, reverse=True):
            keys = [key for key in keys if word in key]
        wanted = 4 * count  # An entity can match by several names.
        keys = heapq.nsmallest(
            wanted, keys, key=lambda key: (not key.startswith(typed), f" {typed}" not in key, len(key))
        )
        if len(keys) < count:
            alike = process.extract(
                typed, self._keys, scorer=fuzz.ratio, limit=wanted, score_cutoff=_LEAST_LIKENESS
            )
            keys += [key for key, _, _ in alike]
        found = {self._ids[text]: typed} if text in self._ids else {}
        for key in keys:
            for entity in sorted(self._owners[key], key=lambda entity: -self._degrees[entity]):
                found.setdefault(entity, key)
        return [
            (entity, next(name for name in self._spellings(entity) if _plain(name) == key))
            for entity, key in list(found.items())[:count]
        ]

    def _spellings(self, entity: int) -> list[str]:
        return [*self._graph.names[entity], self._graph.ids[entity]]

    def _list(self, entities: list[int]) -> str:
        ids, names = self._graph.ids, self._graph.names
        return "; ".join(f"{ids[e]} ({names[e][0]})" if names[e] else ids[e] for e in entities[:_SHOWN])

    @cached_property
    def _owners(self) -> dict[str, list[int]]:
        owners: dict[str, list[int]] = {}
        for entity in range(len(self._ids)):
            for key in dict.fromkeys(map(_plain, self._spellings(entity))):
                owners.setdefault(key, []).append(entity)
        return owners

    @cached_property
    def _keys(self) -> list[str]:
        return list(self._owners)
