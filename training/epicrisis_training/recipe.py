"""What all recipes share."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from epicrisis_shared.bundle import DataCredit
from epicrisis_shared.errors import ConfigurationError

_PACKAGED, _RECIPES = "package:", Path(__file__).with_name("recipes")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Source(Section):
    path: Path
    name: str | None = None
    licence: str = "not stated"
    language: str | None = None

    def locate(self, root: Path) -> Path:
        """A path such as `package:concept-notes` is among the packaged recipes."""
        packaged = str(self.path).removeprefix(_PACKAGED)
        return root / self.path if packaged == str(self.path) else _RECIPES / packaged

    @property
    def credit(self) -> DataCredit:
        return DataCredit(name=self.name or self.path.resolve().name, licence=self.licence)


class Encoding(Section):
    """A pretrained encoder, cut down, that reads a text in windows."""

    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    layers: PositiveInt | None = None
    vocabulary: PositiveInt | None = None
    fold_case: bool = False
    window: int
    overlap: int

    @model_validator(mode="after")
    def _check_encoding(self) -> Self:
        if self.overlap > self.window // 2:
            raise ValueError("overlap may be at most half of window")
        if self.fold_case and self.vocabulary is None:
            raise ValueError("fold_case rebuilds the vocabulary, so it needs a vocabulary size")
        return self


class BaseRecipe(Section):
    name: str | None = None
    languages: list[str] = []
    seed: NonNegativeInt = 0
    checkpoint_seconds: float = Field(300, ge=0)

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
