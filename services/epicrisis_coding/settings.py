"""The coding service's settings."""

from pathlib import Path

from epicrisis_shared.cache import CacheSettings


class CodingSettings(CacheSettings):
    icd_o_titles: Path | None = None
    """A table of ICD-O-3 codes and their titles."""
