"""Bundles that are built from installed packages at their first use, and then kept."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import Field

from epicrisis_shared.bundle import Bundle, Manifest
from epicrisis_shared.errors import BundleError, ConfigurationError
from epicrisis_shared.runner import RunnerSettings


class CacheSettings(RunnerSettings):
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("epicrisis"))
    """Holds the indexes of the default terminologies and graph, and nothing of any request."""


def cached_bundle(cache: Path, name: str, version: str, write: Callable[[Path], Manifest]) -> Bundle:
    """`write` is called if this version is missing or damaged."""
    folder = cache / f"{name}-{version}"
    try:
        return Bundle.open(folder)  # A cache that was filled beforehand may be read-only.
    except BundleError:
        pass
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{name}.lock"):
            try:
                return Bundle.open(folder)  # Another process may have built it meanwhile.
            except BundleError:
                shutil.rmtree(folder, ignore_errors=True)
            return Bundle(folder, write(folder))
    except OSError as error:
        raise ConfigurationError(
            f"The index of {name} cannot be written to the cache ({error.strerror}). "
            "Set EPICRISIS_CACHE_DIR to a folder that can."
        ) from None
