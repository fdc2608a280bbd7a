"""Epicrisis, a self-hosted clinical language service."""

from importlib import import_module
from typing import TYPE_CHECKING

from epicrisis_shared import errors
from epicrisis_shared.errors import EpicrisisError
from epicrisis_shared.schemas.common import ModelInfo, Problem
from epicrisis_shared.schemas.deidentify import DeidentifyReply, DeidentifyRequest, Entity

__all__ = [
    "Client",
    "DeidentifyReply",
    "DeidentifyRequest",
    "Entity",
    "EpicrisisError",
    "ModelInfo",
    "Pipeline",
    "Problem",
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
