"""Everything that decides what `epicrisis train kgc` produces. What is left unset follows from the graph."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from epicrisis_training.recipe import BaseRecipe, Section

Share = Annotated[float, Field(ge=0, lt=1)]


class Sampled(Section):
    """The default: ComplEx's U and V at the start, a sampled softmax, N3 and Adagrad."""

    regularisation: NonNegativeFloat | None = None
    learning_rate: PositiveFloat = 0.25
    batch_triples: PositiveInt = 256
    negatives: PositiveInt = 256
    relation_prediction: NonNegativeFloat | None = None
    local_batches: bool | None = None
    release: float = Field(0.9, ge=0, le=1)
    """The share of training after which U and V learn too."""
    projection_rate: PositiveFloat = 0.0005


class Published(Section):
    """The paper's recipe. The defaults are its settings for UMLS."""

    relation_dimensions: PositiveInt = 200
    rank: PositiveInt = 100
    dropouts: tuple[Share, Share, Share] = (0.3, 0.4, 0.5)
    learning_rate: PositiveFloat = 0.001
    batch_queries: int = Field(128, ge=2)
    label_smoothing: Share = 0.1


class Recipe(BaseRecipe):
    name: str | None = Field(None, min_length=1)
    dimensions: int | None = Field(None, gt=0, multiple_of=2)
    epochs: PositiveInt | None = None
    patience: PositiveInt | None = None
    """Stops after this many validations without a better one."""
    sampled: Sampled = Sampled()
    published: Published | None = None
    votes: bool = True
    leave_graph_out: bool = False
    """For the default bundle, whose graph is read from its package."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.published and self.sampled != Sampled():
            raise ValueError("give either [sampled] or [published]")
        return self
