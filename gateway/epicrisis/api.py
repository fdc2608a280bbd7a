"""The methods that `Pipeline` and `Client` share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypedDict, Unpack

from pydantic import BaseModel

from epicrisis.routes import (
    CODES,
    COMPLETE,
    CONCEPTS,
    DEIDENTIFY,
    LIST_RELATIONS,
    LOOKUP_CONCEPT,
    MENTIONS,
    SCORE_TRIPLES,
    SEARCH_CONCEPTS,
    SEARCH_ENTITIES,
)
from epicrisis_shared.errors import InvalidRequestError
from epicrisis_shared.schemas.codes import CodesReply, Setting
from epicrisis_shared.schemas.common import ModelInfo, Problem, TextRequest
from epicrisis_shared.schemas.concepts import (
    Candidates,
    ConceptsReply,
    LookupReply,
    Mention,
    MentionsReply,
    SearchReply,
)
from epicrisis_shared.schemas.deidentify import DeidentifyReply, Mode, Policy
from epicrisis_shared.schemas.kgc import CompleteReply, EntitiesReply, GraphRelationsReply, ScoreReply, Triple
from epicrisis_shared.service import Dispatcher, Route

Document = str | Mapping[str, Any] | TextRequest
"""A text, or a text with options of its own."""


class TextOptions(TypedDict, total=False):
    language: str | None
    offsets: Literal["codepoints", "utf16"]


class DeidentifyOptions(TextOptions, total=False):
    mode: Mode
    policy: Policy
    patient_id: str | None
    known_identifiers: Sequence[str]
    allow: Sequence[str]


class TerminologyOptions(TypedDict, total=False):
    terminologies: Sequence[str] | None


class ConceptsOptions(TextOptions, TerminologyOptions, total=False):
    threshold: float
    fast: bool
    candidates: Candidates
    pagerank: bool


class SearchOptions(TerminologyOptions, total=False):
    top_k: int


class CodesOptions(TextOptions, total=False):
    system: str
    setting: Setting
    top_k: int | None
    mentions: Sequence[Mention | Mapping[str, Any]] | None


class GraphOptions(TypedDict, total=False):
    graph: str | None


class ScoreOptions(GraphOptions, total=False):
    support: int


class CompleteOptions(ScoreOptions, total=False):
    head: str | None
    tail: str | None
    top_k: int
    include_known: bool


class EntitiesOptions(GraphOptions, total=False):
    top_k: int


class Api:
    """Any number of threads may share one. Every error that it raises is an `EpicrisisError`."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    def deidentify(self, text: str, **options: Unpack[DeidentifyOptions]) -> DeidentifyReply:
        """Hides the identifiers in a note. The options are those of `POST /deidentify`."""
        return self._dispatcher.answer(DEIDENTIFY, {"text": text, **options})

    def deidentify_batch(
        self, documents: Iterable[Document], **options: Unpack[DeidentifyOptions]
    ) -> list[DeidentifyReply | Problem]:
        """A reply or a problem for each document, in order. A document's own options win over `options`."""
        return self._batch(DEIDENTIFY, documents, options)

    def concepts(self, text: str, **options: Unpack[ConceptsOptions]) -> ConceptsReply:
        """Finds the concepts in a note. The options are those of `POST /concepts`."""
        return self._dispatcher.answer(CONCEPTS, {"text": text, **options})

    def concepts_batch(
        self, documents: Iterable[Document], **options: Unpack[ConceptsOptions]
    ) -> list[ConceptsReply | Problem]:
        """A reply or a problem for each document, in order. A document's own options win over `options`."""
        return self._batch(CONCEPTS, documents, options)

    def mentions(self, text: str, **options: Unpack[TextOptions]) -> MentionsReply:
        """Finds mentions without linking them, as `POST /concepts/mentions` does."""
        return self._dispatcher.answer(MENTIONS, {"text": text, **options})

    def mentions_batch(
        self, documents: Iterable[Document], **options: Unpack[TextOptions]
    ) -> list[MentionsReply | Problem]:
        """A reply or a problem for each document, in order. A document's own options win over `options`."""
        return self._batch(MENTIONS, documents, options)

    def search_concepts(self, q: str, **options: Unpack[SearchOptions]) -> SearchReply:
        """Suggests concepts for a name, its start or an id, as `GET /concepts/search` does."""
        return self._dispatcher.answer(SEARCH_CONCEPTS, {"q": q, **options})

    def lookup_concept(self, id: str, **options: Unpack[TerminologyOptions]) -> LookupReply:
        """The concept with this id in each terminology that has it. Raises `NotFoundError` if none has."""
        return self._dispatcher.answer(LOOKUP_CONCEPT, {"id": id, **options})

    def codes(self, text: str, **options: Unpack[CodesOptions]) -> CodesReply:
        """Ranks a note's codes, and marks those to assign. The options are those of `POST /codes`."""
        return self._dispatcher.answer(CODES, {"text": text, **options})

    def codes_batch(
        self, documents: Iterable[Document], **options: Unpack[CodesOptions]
    ) -> list[CodesReply | Problem]:
        """A reply or a problem for each document, in order. A document's own options win over `options`."""
        return self._batch(CODES, documents, options)

    def complete(self, *, relation: str, **options: Unpack[CompleteOptions]) -> CompleteReply:
        """Predicts tails for a `head`, or heads for a `tail`, as `POST /kgc/complete` does."""
        return self._dispatcher.answer(COMPLETE, {"relation": relation, **options})

    def score_triples(
        self, triples: Iterable[Triple | Mapping[str, str] | Sequence[str]], **options: Unpack[ScoreOptions]
    ) -> ScoreReply:
        """Rates triples, as `POST /kgc/score` does. Each may be a tuple of head, relation and tail."""
        return self._dispatcher.answer(SCORE_TRIPLES, {"triples": triples, **options})

    def search_entities(self, q: str, **options: Unpack[EntitiesOptions]) -> EntitiesReply:
        """Finds a graph's entities by name or id, as `GET /kgc/entities` does."""
        return self._dispatcher.answer(SEARCH_ENTITIES, {"q": q, **options})

    def graph_relations(self, **options: Unpack[GraphOptions]) -> GraphRelationsReply:
        """A graph's relations, as `GET /kgc/relations` lists them."""
        return self._dispatcher.answer(LIST_RELATIONS, options)

    def models(self) -> list[ModelInfo]:
        """The models that answer. A pipeline loads every service to tell."""
        return self._dispatcher.models()

    def close(self) -> None:
        """Frees threads and connections."""
        self._dispatcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _batch[Reply: BaseModel](
        self, route: Route[Reply], documents: Iterable[Document], options: Mapping[str, object]
    ) -> list[Reply | Problem]:
        # Each of these is iterable too, and would pass as a batch of its characters or keys.
        if isinstance(documents, str | bytes | Mapping | TextRequest):
            raise InvalidRequestError("documents: Input should be a list of documents, not one document.")
        return self._dispatcher.answer_batch(route, [{**options, **_fields(each)} for each in documents])


def _fields(document: Document) -> Mapping[str, Any]:
    if isinstance(document, TextRequest):
        return document.model_dump(exclude_unset=True)
    return document if isinstance(document, Mapping) else {"text": document}
