"""Epicrisis, a self-hosted clinical language service."""

from importlib import import_module
from typing import TYPE_CHECKING

from epicrisis_shared import errors
from epicrisis_shared.errors import EpicrisisError
from epicrisis_shared.schemas.codes import Code, CodesReply, CodesRequest
from epicrisis_shared.schemas.common import ModelInfo, Problem
from epicrisis_shared.schemas.concepts import (
    Concept,
    ConceptsReply,
    ConceptsRequest,
    LookupReply,
    Mention,
    MentionsReply,
    SearchReply,
    Suggestion,
    TermDetails,
)
from epicrisis_shared.schemas.deidentify import DeidentifyReply, DeidentifyRequest, Entity
from epicrisis_shared.schemas.kgc import (
    Candidate,
    CompleteReply,
    EntitiesReply,
    GraphRelationsReply,
    ScoreReply,
    Triple,
)

__all__ = [
    "Candidate",
    "Client",
    "Code",
    "CodesReply",
    "CodesRequest",
    "CompleteReply",
    "Concept",
    "ConceptsReply",
    "ConceptsRequest",
    "DeidentifyReply",
    "DeidentifyRequest",
    "EntitiesReply",
    "Entity",
    "EpicrisisError",
    "GraphRelationsReply",
    "LookupReply",
    "Mention",
    "MentionsReply",
    "ModelInfo",
    "Pipeline",
    "Problem",
    "ScoreReply",
    "SearchReply",
    "Suggestion",
    "TermDetails",
    "Triple",
    "errors",
]

if TYPE_CHECKING:
    from epicrisis.client import Client
    from epicrisis.pipeline import Pipeline
else:

    def __getattr__(name):
        # On demand, so that a client never loads ONNX Runtime and `epicrisis --help` loads neither.
        if name not in ("Client", "Pipeline"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{name.lower()}"), name)
