"""Everything that decides what `epicrisis train coder` produces."""

from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from epicrisis_training.recipe import BaseRecipe, Encoding, Section

Kind = Literal["linear", "transformer", "clstm", "slstm", "x-transformer", "ensemble"]


class Linear(Section):
    terms: PositiveInt = 48
    """Kept for each label."""
    cost: PositiveFloat = 200
    """Logistic regression's C: the higher, the closer the fit."""


class Lstm(Section):
    width: PositiveInt = 128
    """Of each direction."""
    title_rows: PositiveInt = 512
    """Attention is quadratic in these, so with more titles than this, neighbouring codes share a row."""


class Clusters(Section):
    size: PositiveInt = 32
    """Labels in an average cluster."""
    beam: PositiveInt = 24
    """How many clusters are ranked for a note."""


class Network(Encoding):
    window: int = Field(128, ge=16)
    overlap: NonNegativeInt = 8

    epochs: PositiveInt = 10
    batch_tokens: PositiveInt = 2048
    learning_rate: PositiveFloat = 1e-4
    head_learning_rate: PositiveFloat = 1e-3
    """Of all that is not pretrained."""
    balance: float = Field(0.9, ge=0, lt=1)
    """The β of the class-balanced loss. At 0, all labels weigh the same."""

    lstm: Lstm = Lstm()
    clusters: Clusters = Clusters()


class Recipe(Network, BaseRecipe):
    model: Kind = "linear"
    keep_case: bool = False
    dev_share: float = Field(0.15, gt=0, le=0.5)
    linear: Linear = Linear()
    members: tuple[str, str] = ("linear", "transformer")
    """Of an ensemble. Each is a kind to train with this recipe, or a coder's bundle."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if "ensemble" in self.members:
            raise ValueError("an ensemble can be a member only as a bundle")
        return self

    def record(self) -> dict[str, Any]:
        """For the manifest."""
        unused = {"members", *Network.model_fields} if self.model == "linear" else None
        return self.model_dump(mode="json", exclude=unused)
