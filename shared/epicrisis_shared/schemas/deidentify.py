"""`/deidentify`."""

from typing import Literal

from pydantic import BaseModel, Field

from epicrisis_shared.schemas.common import TextRequest

PhiType = Literal["NAME", "DATE", "AGE", "LOCATION", "CONTACT", "ID", "PROFESSION"]
Mode = Literal["tag", "mask", "surrogate"]
Policy = Literal["strict", "safe_harbor"]


class DeidentifyRequest(TextRequest):
    mode: Mode = "tag"
    policy: Policy = "strict"
    patient_id: str | None = Field(None, repr=False)
    known_identifiers: list[str] = Field([], repr=False)
    allow: list[str] = Field([], repr=False)


class Entity(BaseModel):
    """Where an identifier stood in the text as sent."""

    start: int
    end: int
    type: PhiType
    score: float


class DeidentifyReply(BaseModel):
    text: str
    entities: list[Entity]
    model: str
