"""Every route of every service."""

from typing import Any

from epicrisis_shared.errors import NotFoundError
from epicrisis_shared.schemas import kgc
from epicrisis_shared.schemas.codes import CodesReply, CodesRequest
from epicrisis_shared.schemas.concepts import (
    ConceptsReply,
    ConceptsRequest,
    LookupReply,
    LookupRequest,
    MentionsReply,
    MentionsRequest,
    SearchReply,
    SearchRequest,
)
from epicrisis_shared.schemas.deidentify import DeidentifyReply, DeidentifyRequest
from epicrisis_shared.service import Route

DEIDENTIFY = Route(
    path="/deidentify",
    service="deidentify",
    method="deidentify",
    request=DeidentifyRequest,
    reply=DeidentifyReply,
    summary="Hide the identifiers in a note",
    examples={
        "Tags": {"text": "Mrs Alice Hartley, 67, was seen on 03/14/2024. Call 617-555-0142."},
        "Safe Harbor, with what the site knows": {
            "text": "Okafor, a 54-year-old teacher, was moved to Cedar Ward. Band 88213457 checked.",
            "policy": "safe_harbor",
            "known_identifiers": ["Chidi Okafor", "88213457"],
            "allow": ["Cedar Ward"],
        },
        "Stand-ins, in Spanish": {
            "text": "Paciente: Lucía Ferrer Gómez. Ingresó el 12/05/2023 en Zaragoza.",
            "language": "es",
            "mode": "surrogate",
        },
    },
)

CONCEPTS = Route(
    path="/concepts",
    service="concepts",
    method="concepts",
    request=ConceptsRequest,
    reply=ConceptsReply,
    summary="Find the concepts in a note",
    examples={
        "Every terminology": {"text": "No chest pain. Her mother had breast cancer. Takes metformin."},
        "Phenotypes, without the tagger": {
            "text": "Seizures since infancy, with microcephaly and possible hearing loss.",
            "terminologies": ["hpo"],
            "fast": True,
        },
    },
)

MENTIONS = Route(
    path="/concepts/mentions",
    service="concepts",
    method="mentions",
    request=MentionsRequest,
    reply=MentionsReply,
    summary="Find the mentions in a note, without linking them",
    examples={"In Spanish": {"text": "Adenocarcinoma de colon con anemia ferropénica.", "language": "es"}},
)

SEARCH_CONCEPTS = Route(
    path="/concepts/search",
    verb="GET",
    service="concepts",
    method="search",
    request=SearchRequest,
    reply=SearchReply,
    summary="Suggest concepts for a name or its start",
    examples={"The start of a name": {"q": "myocardial inf", "terminologies": ["mesh", "hpo"], "top_k": 5}},
)

LOOKUP_CONCEPT = Route(
    path="/concepts/lookup",
    verb="GET",
    service="concepts",
    method="lookup",
    request=LookupRequest,
    reply=LookupReply,
    summary="Look up a concept by its id",
    examples={"A phenotype": {"id": "HP:0001250"}},
    raises=[NotFoundError],
)

CODES = Route(
    path="/codes",
    service="coding",
    method="codes",
    request=CodesRequest,
    reply=CodesReply,
    summary="Rank a note's codes, and mark those to assign",
    examples={
        "ICD-10-CM": {"text": "Hypertension with CKD stage 3a. No pneumonia. Her father had colon cancer."},
        "Tumour morphology": {
            "text": "Carcinoma ductal infiltrante de mama con metástasis óseas.",
            "system": "icd-o-3",
            "top_k": 5,
        },
    },
)

COMPLETE = Route(
    path="/kgc/complete",
    service="kgc",
    method="complete",
    request=kgc.CompleteRequest,
    reply=kgc.CompleteReply,
    summary="Predict the missing end of a triple",
    examples={
        "Phenotypes that a disease may have": {"head": "OMIM:154700", "relation": "has_phenotype"},
        "Diseases, for a phenotype's name": {
            "tail": "Ectopia lentis",
            "relation": "has_phenotype",
            "include_known": True,
            "top_k": 5,
        },
    },
    raises=[NotFoundError],
)

SCORE_TRIPLES = Route(
    path="/kgc/score",
    service="kgc",
    method="score",
    request=kgc.ScoreRequest,
    reply=kgc.ScoreReply,
    summary="Rate given triples",
    examples={
        "A likely and an unlikely triple": {
            "triples": [
                {"head": "OMIM:154700", "relation": "has_phenotype", "tail": "Aortic aneurysm"},
                {"head": "OMIM:154700", "relation": "has_phenotype", "tail": "Hyperammonemia"},
            ]
        }
    },
    raises=[NotFoundError],
)

SEARCH_ENTITIES = Route(
    path="/kgc/entities",
    verb="GET",
    service="kgc",
    method="entities",
    request=kgc.EntitiesRequest,
    reply=kgc.EntitiesReply,
    summary="Find a graph's entities by name or id",
    examples={"Part of a name": {"q": "marfan", "top_k": 5}},
)

LIST_RELATIONS = Route(
    path="/kgc/relations",
    verb="GET",
    service="kgc",
    method="relations",
    request=kgc.GraphRequest,
    reply=kgc.GraphRelationsReply,
    summary="List a graph's relations",
    examples={"The default graph": {"graph": "hpo"}},
)

ROUTES: list[Route[Any]] = [
    DEIDENTIFY,
    CONCEPTS,
    MENTIONS,
    SEARCH_CONCEPTS,
    LOOKUP_CONCEPT,
    CODES,
    COMPLETE,
    SCORE_TRIPLES,
    SEARCH_ENTITIES,
    LIST_RELATIONS,
]
