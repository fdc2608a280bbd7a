"""The concepts service's settings."""

from pathlib import Path

from platformdirs import user_cache_path
from pydantic import Field

from epicrisis_shared.runner import RunnerSettings


class ConceptsSettings(RunnerSettings):
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("epicrisis"))
    """Holds the indexes of the default terminologies, and nothing of any request."""
