"""Everything that decides what `epicrisis train embedder` produces."""

from pydantic import Field, PositiveFloat, PositiveInt

from epicrisis_training.recipe import BaseRecipe, Section, Source


class Static(Section):
    vocabulary: PositiveInt = 24_000
    dimensions: PositiveInt = 256
    endings: str = ""
    """Parted by spaces. Each becomes a piece of its own, so that the forms of a word share their stem."""
    respellings: dict[str, str] = {}
    """Patterns and their replacements, in order, that give the cognates of two languages one spelling."""


class Recipe(BaseRecipe):
    languages: list[str] = ["en"]
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    static: Static | None = None
    """Trains a vector for each word piece, started from the encoder's, in place of the encoder."""

    epochs: PositiveInt = 2
    batch_pairs: int = Field(128, ge=2)
    learning_rate: PositiveFloat = 3e-5
    scale: PositiveFloat = 20

    parents: bool = False
    """Also pairs each parent with a child, so that a phrase without a concept lies near a broader one."""

    defaults: list[str] = []
    """Default terminologies to learn from, by name."""
    terminologies: list[Source] = []
    mentions: list[Source] = []
    """Corpora, whose mentions of one id count as synonyms."""
