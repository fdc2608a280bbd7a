"""Every route of every service."""

from typing import Any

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

ROUTES: list[Route[Any]] = [DEIDENTIFY]
