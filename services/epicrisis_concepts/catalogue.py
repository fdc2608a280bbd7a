"""The terminologies that are served. A default one is indexed at its first use, and kept in the cache."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from epicrisis_concepts.sources.packaged import PACKAGED, package_version
from epicrisis_concepts.terminology import Terminology
from epicrisis_shared.bundle import Bundle, Manifest
from epicrisis_shared.cache import CacheSettings, cached_bundle
from epicrisis_shared.errors import ConfigurationError, InvalidRequestError
from epicrisis_shared.search.embedder import Embedder, fingerprint

DEFAULT_EMBEDDER = Path(__file__).parent / "bundle" / "embedder"
# Raise it when the packages are read or indexed differently, so that cached indexes are built again.
_CACHE_VERSION = 1


class Catalogue:
    def __init__(self, given: Sequence[Bundle], embedder: Bundle, settings: CacheSettings) -> None:
        self._settings = settings
        self._embedders: dict[str, Embedder] = {}
        self._embedder = self._load_embedder(embedder)
        self._open = {bundle.manifest.name: self._load(bundle) for bundle in given}
        if len(self._open) < len(given):
            raise ConfigurationError("Two terminologies have the same name. Index one with another --name.")
        self._locks = {name: Lock() for name in (*PACKAGED, *self._open)}
        self._given = [bundle.manifest for bundle in given]

    def manifests(self) -> list[Manifest]:
        """The same whether or not the defaults are indexed yet."""
        defaults = [name for name in PACKAGED if all(name != each.name for each in self._given)]
        return [
            *(Manifest(task="terminology", name=n, languages=["en"], labels=[]) for n in defaults),
            *self._given,
        ]

    def select(self, names: Sequence[str] | None) -> list[Terminology]:
        if not set(names or ()) <= self._locks.keys():
            raise InvalidRequestError(
                f"terminologies: One is not served. These are: {', '.join(self._locks)}."
            )
        return [self._open.get(name) or self._default(name) for name in dict.fromkeys(names or self._locks)]

    def _default(self, name: str) -> Terminology:
        with self._locks[name]:
            if name not in self._open:
                self._open[name] = self._load(self._cached(name), is_default=True)
        return self._open[name]

    def _cached(self, name: str) -> Bundle:
        def write(folder: Path) -> Manifest:
            from epicrisis_concepts.indexing import write_terminology

            return write_terminology(PACKAGED[name](), name, self._embedder, folder)

        version = f"{package_version(name)}-{fingerprint(self._embedder.bundle)}-{_CACHE_VERSION}"
        return cached_bundle(self._settings.cache_dir, name, version, write)

    def _load(self, bundle: Bundle, is_default: bool = False) -> Terminology:
        return Terminology(bundle, self._load_embedder(bundle), is_default)

    def _load_embedder(self, bundle: Bundle) -> Embedder:
        if (key := fingerprint(bundle)) not in self._embedders:
            self._embedders[key] = Embedder(bundle, self._settings)
        return self._embedders[key]
