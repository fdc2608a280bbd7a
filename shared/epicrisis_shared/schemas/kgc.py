"""`/kgc`."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from epicrisis_shared.schemas.common import Request

MAX_NAME_LENGTH = 4000
MAX_TRIPLES, MAX_SUPPORTED_TRIPLES = 10_000, 1000

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
SupportCount = Annotated[int, Field(ge=0, le=10, description="The most pieces of support for each triple.")]
Negatives = Annotated[
    Literal["corrupted", "given", "none"],
    Field(
        description="The false triples that scores were calibrated against, weighted to match the true ones: "
        "validation triples with an end swapped within the relation's range, or those given in training. "
        "With `none` the graph was too small, and scores only rank."
    ),
]
Score = Annotated[float, Field(description="From 0 to 1; higher is likelier. See `calibration`.")]


class GraphRequest(Request):
    graph: Name | None = Field(None, description="By name. Needed where several graphs were given.")


class CompleteRequest(GraphRequest):
    head: Name | None = Field(None, description="An id or a name, to predict tails.", repr=False)
    relation: Name = Field(repr=False)
    tail: Name | None = Field(None, description="An id or a name, to predict heads.", repr=False)
    top_k: int = Field(10, ge=1, le=1000)
    include_known: bool = Field(False, description="Also ranks the facts that the graph has.")
    support: SupportCount = 3

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.head is None) == (self.tail is None):
            raise ValueError("Give either `head` or `tail`. /kgc/score rates a whole triple")
        return self


class Triple(Request):
    head: Name = Field(description="An id or a name.", repr=False)
    relation: Name = Field(repr=False)
    tail: Name = Field(description="An id or a name.", repr=False)

    @model_validator(mode="before")
    @classmethod
    def _name_parts(cls, parts: object) -> object:
        if isinstance(parts, list | tuple) and len(parts) == len(cls.model_fields):
            return dict(zip(cls.model_fields, parts, strict=True))
        return parts


class ScoreRequest(GraphRequest):
    triples: list[Triple] = Field(max_length=MAX_TRIPLES, repr=False)
    support: SupportCount = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.support and len(self.triples) > MAX_SUPPORTED_TRIPLES:
            raise ValueError(f"With `support`, give at most {MAX_SUPPORTED_TRIPLES:,} triples")
        return self


class EntitiesRequest(GraphRequest):
    q: str = Field(min_length=1, max_length=200, description="Part of a name, or an id.", repr=False)
    top_k: int = Field(10, ge=1, le=100)


class Node(BaseModel):
    id: str
    name: str = Field(description="The id, where the graph has no name.")


class Fact(BaseModel):
    head: Node
    relation: str
    tail: Node


class Support(BaseModel):
    kind: Literal["path", "similar"] = Field(
        description="`path`: the facts join the triple's ends. "
        "`similar`: the fact differs from the triple in one entity, which shares other facts with it."
    )
    facts: list[Fact] = Field(description="All are in the graph.")
    similarity: float | None = Field(
        description="For `similar`, how alike the two entities' facts are: 0 to 1."
    )


class GraphEntity(Node):
    type: str = Field(description="Empty where the graph has no types.")
    facts: int = Field(description="How many facts name it. Predictions from few deserve little trust.")


class Candidate(GraphEntity):
    score: Score
    known: bool = Field(description="The graph has this triple, in any split.")
    support: list[Support]


class CompleteReply(BaseModel):
    entity: GraphEntity = Field(description="The one that was asked about.")
    relation: str
    predicted: Literal["head", "tail"]
    candidates: list[Candidate] = Field(description="The likeliest first.")
    calibration: Negatives
    model: str


class RatedTriple(Fact):
    score: Score
    as_head: float = Field(description="The head's score in /kgc/complete, given the tail.")
    as_tail: float = Field(description="The tail's score in /kgc/complete, given the head.")
    known: bool
    support: list[Support]


class ScoreReply(BaseModel):
    triples: list[RatedTriple] = Field(description="In the order of the request.")
    calibration: Negatives
    model: str


class EntityMatch(GraphEntity):
    matched: str = Field(description="The name or id that fits the query best.")


class EntitiesReply(BaseModel):
    entities: list[EntityMatch] = Field(description="The best first.")
    model: str


class GraphRelation(BaseModel):
    name: str
    facts: int
    head_types: list[str]
    tail_types: list[str]


class GraphRelationsReply(BaseModel):
    relations: list[GraphRelation]
    model: str
