"""`/concepts`."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from epicrisis_shared.schemas.common import Request, TextRequest

Candidates = Literal["auto", "tagger", "keyphrases", "both"]
Method = Literal["exact", "approximate", "dense"]

MAX_QUERY_LENGTH = 200
Terminologies = Annotated[
    list[str] | None,
    Field(min_length=1, max_length=100, description="By name. Without it, all that are served."),
]


class MentionsRequest(TextRequest):
    # A language's name, taken for a language without cues, would silently turn the flags off.
    language: str | None = Field(
        None,
        pattern=r"^[A-Za-z]{2}([-_][A-Za-z0-9]{2,8}){0,3}$",
        description="An ISO 639-1 code such as `en`; `en-GB` works too.",
    )


class Mention(Request):
    start: int = Field(ge=0)
    end: int = Field(gt=0)
    type: str = Field(description="With the default taggers: `disease`, `chemical` or `morphology`.")
    score: float = Field(1, ge=0, le=1)


class MentionsReply(BaseModel):
    mentions: list[Mention] = Field(
        description="In the order of the text. Two of different types may overlap."
    )
    language: str = Field(description="As given, or else as guessed.")
    model: str = Field(description="The name of the tagger's bundle.")


class ConceptsRequest(MentionsRequest):
    terminologies: Terminologies = None
    threshold: float = Field(0.75, ge=0, le=1, description="The lowest `score` to return.")
    fast: bool = Field(False, description="Runs without the tagger: several times as fast, and finds less.")
    candidates: Candidates = Field(
        "auto",
        description="Which phrases are matched inexactly. `auto` takes the tagger's where it knows the "
        "language and the terminology's kind of thing, and otherwise keyphrases. With `fast` it takes none.",
    )
    pagerank: bool = Field(True, description="Settles ambiguous mentions by what else the note mentions.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.fast and self.candidates in ("tagger", "both"):
            raise ValueError("`fast` runs without the tagger, so `candidates` may be `auto` or `keyphrases`")
        return self


class Concept(BaseModel):
    """A mention, and the concept that it names. The flags are null in a language without cues."""

    start: int
    end: int
    text: str = Field(repr=False)
    id: str
    name: str = Field(description="The concept's preferred name.")
    terminology: str
    type: str
    codes: list[str] = Field(description="The concept's other ids, such as the source codes of a CUI.")
    score: float = Field(description="From 0 to 1. It ranks matches, and is not a probability.")
    method: Method
    negated: bool | None
    uncertain: bool | None
    historical: bool | None
    hypothetical: bool | None
    family: bool | None


class ConceptsReply(BaseModel):
    concepts: list[Concept] = Field(description="In the order of the text.")
    language: str = Field(description="As given, or else as guessed.")
    model: str = Field(description="The name of the tagger's bundle, or with `fast` the word `fast`.")


class SearchRequest(Request):
    q: str = Field(
        min_length=1, max_length=MAX_QUERY_LENGTH, description="A name or its start, or an id.", repr=False
    )
    terminologies: Terminologies = None
    top_k: int = Field(10, ge=1, le=100)


class LookupRequest(Request):
    id: str = Field(min_length=1, max_length=MAX_QUERY_LENGTH, repr=False)
    terminologies: Terminologies = None


class Term(BaseModel):
    """A concept as its terminology has it."""

    id: str
    name: str
    terminology: str
    type: str
    codes: list[str]


class Suggestion(Term):
    matched: str = Field(description="The name that fits the query best.")
    score: float


class SearchReply(BaseModel):
    concepts: list[Suggestion] = Field(description="The best first.")


class TermDetails(Term):
    synonyms: list[str]
    parents: list[str]


class LookupReply(BaseModel):
    concepts: list[TermDetails] = Field(description="One for each terminology that has the id.")
