"""Everything that decides what `epicrisis train ner` produces."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.corpora import CorpusFormat

Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Source(_Section):
    path: Path
    name: str | None = None
    licence: str = "not stated"
    language: str | None = None


class Corpus(Source):
    format: CorpusFormat | None = None
    repeat: PositiveInt = 1
    """Passes over it in each epoch."""
    augment: Share = 0
    """The share of its documents that get other mentions and another style, anew at each pass."""
    keep_empty: Share = 1
    """The share of its windows without entities that a pass keeps."""


class Prose(Source):
    language: Literal["en", "es", "ca", "de"] = "en"
    field: str | None = None
    weight: PositiveFloat = 1


class Vectors(Source):
    words: PositiveInt = 300_000
    """How many of the commonest to use."""


class Synthetic(_Section):
    notes: PositiveInt
    """Generated anew for each epoch."""
    prose_share: Share = 0.35
    prose: list[Prose] = []


class Recipe(_Section):
    task: str = "deidentify"
    name: str | None = None
    languages: list[str] = []
    seed: NonNegativeInt = 0

    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    layers: PositiveInt | None = None
    vocabulary: PositiveInt | None = None
    fold_case: bool = False
    head: Literal["linear", "crf"] = "crf"
    window: int = Field(160, ge=16)
    overlap: NonNegativeInt = 24
    recall_bias: float = 0

    epochs: PositiveInt = 10
    batch_tokens: PositiveInt = 2048
    learning_rate: PositiveFloat = 1e-4
    encoder_dropout: Share | None = None
    checkpoint_seconds: float = Field(300, ge=0)

    labels: dict[str, str] = {}
    train: list[Corpus] = []
    dev: list[Corpus] = []
    vectors: list[Vectors] = []
    synthetic: Synthetic | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.overlap > self.window // 2:
            raise ValueError("overlap may be at most half of window")
        if self.fold_case and self.vocabulary is None:
            raise ValueError("fold_case rebuilds the vocabulary, so it needs a vocabulary size")
        return self

    @classmethod
    def load(cls, path: Path | None, overrides: dict[str, Any]) -> Self:
        try:
            fields = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
            return cls.model_validate(
                fields | {key: value for key, value in overrides.items() if value is not None}
            )
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc'])) or 'recipe'}: {fault['msg']}" for fault in error.errors()
            )
            raise ConfigurationError(f"The recipe is invalid. {'; '.join(faults)}.") from None
        except (OSError, ValueError) as error:
            raise ConfigurationError(f"The recipe {path} cannot be read: {error}") from None
