"""Everything that decides what `epicrisis train ner` produces."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from epicrisis_training.corpora import CorpusFormat
from epicrisis_training.recipe import BaseRecipe, Encoding, Section, Source

Share = Annotated[float, Field(ge=0, le=1)]


class Usage(Section):
    keep_empty: Share = 1
    """The share of its windows without entities that a pass keeps."""
    unlabelled: list[str] = []
    """Types that it holds and does not label. Tagging them is not punished."""


class Corpus(Source, Usage):
    format: CorpusFormat | None = None
    repeat: PositiveInt = 1
    """Passes over it in each epoch."""
    first_epoch: PositiveInt = 1
    """It joins at this epoch, for a corpus that should refine a model and not shape it."""
    augment: Share = 0
    """The share of its documents that get other mentions and another style, anew at each pass."""


class Prose(Source):
    language: Literal["en", "es", "ca", "de"] = "en"
    field: str | None = None
    weight: PositiveFloat = 1


class Vectors(Source):
    words: PositiveInt = 300_000
    """How many of the commonest to use."""


class Synthetic(Section):
    notes: PositiveInt
    """Generated anew for each epoch."""
    prose_share: Share = 0.35
    prose: list[Prose] = []


class Screening(Section):
    threshold: float = -4
    """The logit from which a token is suspect."""
    context: PositiveInt = 12
    dense: Share = 0.05
    """A text is read whole if this share of its words are likely to be in spans."""


class Recipe(Encoding, BaseRecipe):
    task: str = "deidentify"

    all_scripts: bool = True
    """Without it, a pruned vocabulary keeps only the characters of the training text."""
    head: Literal["linear", "crf"] = "crf"
    head_per_type: bool = False
    """Lets spans of different types overlap."""
    window: int = Field(160, ge=16)
    overlap: NonNegativeInt = 24
    recall_bias: float | list[float] = 0.0
    """With `head_per_type` it may be one for each type, in their alphabetical order."""
    feed_forward: PositiveInt | None = None
    """After training, narrows the encoder's feed-forward layers to this many neurons."""
    narrow_first: bool = False
    """Narrows them before training, which is then faster."""
    screen: Screening | None = None

    epochs: PositiveInt = 10
    batch_tokens: PositiveInt = 2048
    learning_rate: PositiveFloat = 1e-4
    encoder_dropout: Share | None = None

    labels: dict[str, str] = {}
    train: list[Corpus] = []
    dev: list[Corpus] = []
    held_out: list[Path] = []
    """Corpora whose documents are dropped from `train`, for corpora that share some."""
    terminologies: list[str] = []
    """Default terminologies, whose names go into the lexicon and take the place of mentions in `augment`."""
    vectors: list[Vectors] = []
    synthetic: Synthetic | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.head_per_type and self.screen:
            raise ValueError("a tagger with head_per_type cannot have a screen")
        return self
