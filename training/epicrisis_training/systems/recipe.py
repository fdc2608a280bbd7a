"""Everything that decides what `epicrisis train systems` produces."""

from pydantic import Field, PositiveInt

from epicrisis_training.corpora import CorpusFormat
from epicrisis_training.embedder.recipe import Recipe as EmbedderRecipe
from epicrisis_training.recipe import BaseRecipe, Section, Source


class Linked(Source):
    """A corpus whose mentions have codes."""

    format: CorpusFormat


class System(Section):
    name: str
    mentions: list[Linked]
    hide: float = Field(0, ge=0, le=1)
    """The share of their tagged mentions to hide from the ranker, since the tagger learned these notes."""
    notes: list[Source] = []
    """Coded notes without spans, such as translations of those with them."""


class Recipe(BaseRecipe):
    folds: int = Field(8, ge=2)
    """The ranker learns on notes that the memory and the classifier have not seen, a fold at a time."""
    hidden: PositiveInt = 48
    embedder: EmbedderRecipe
    translations: list[Source] = []
    """Tables with the columns `source_text` and `translation_text`."""
    morphology_titles: list[Source] = []
    """Tables of ICD-O-3 codes and Spanish titles."""
    icd_10_cm: System
    icd_o_3: System
