"""Everything that decides what `epicrisis train coder` produces."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from epicrisis_training.recipe import BaseRecipe, Section

Kind = Literal["linear"]


class Linear(Section):
    terms: PositiveInt = 48
    """Kept for each label."""
    cost: PositiveFloat = 200
    """Logistic regression's C: the higher, the closer the fit."""


class Recipe(BaseRecipe):
    model: Kind = "linear"
    keep_case: bool = False
    dev_share: float = Field(0.15, gt=0, le=0.5)
    linear: Linear = Linear()
