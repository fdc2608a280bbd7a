"""An indexed terminology. Inside it, a concept is a number."""

import json
from functools import lru_cache
from typing import NamedTuple

import stopwordsiso

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.search.arrays import Rows, map_array
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.search.index import NameIndex, map_trie
from epicrisis_shared.search.keys import key_of
from epicrisis_shared.search.vectors import Vectors

IDS, TYPES = "ids.marisa", "types.json"
_ROWS_CACHED = 20_000


class Sense(NamedTuple):
    """A concept that a key can name."""

    concept: int
    spelling: str
    """What the text must read, for an acronym. Otherwise empty."""
    id: str
    name: str
    type: str
    codes: list[str]


class Terminology:
    def __init__(self, bundle: Bundle, embedder: Embedder, is_default: bool) -> None:
        self.is_default = is_default
        self.manifest, self.name, self.embedder = bundle.manifest, bundle.manifest.name, embedder
        self.index = NameIndex(bundle)
        self.ids = map_trie(bundle, IDS)
        self.parents, self.information = Rows(bundle, "parents"), map_array(bundle, "information")
        self.types: dict[str, tuple[int, list[str]]] = json.loads(bundle.file(TYPES).read_bytes())
        self._senses, self._terms, self._names = (Rows(bundle, name) for name in ("senses", "terms", "names"))
        self.senses = lru_cache(_ROWS_CACHED)(self._read_senses)
        self.everyday = lru_cache(self._embed_everyday)

    def describe(self, concept: int, spelling: str = "") -> Sense:
        return Sense(concept, spelling, *json.loads(self._terms.text(concept)))

    def names(self, concept: int) -> list[str]:
        """The preferred one first."""
        return list(json.loads(self._names.text(concept)))

    def spellings(self, concept: int, key: str) -> list[str]:
        """Its names with this key."""
        return [name for name in self.names(concept) if key_of(name) == key]

    def _embed_everyday(self, language: str) -> Vectors | None:
        """Words that name nothing. A static embedder learned only from names, and is not misled by them."""
        if self.manifest.settings.get("static"):
            return None
        words = sorted(filter(str.isalpha, stopwordsiso.stopwords(language)))
        return self.embedder.embed(words) if words else None

    def _read_senses(self, row: int) -> list[Sense]:
        """The likeliest first."""
        return [self.describe(*sense) for sense in json.loads(self._senses.text(row))]
