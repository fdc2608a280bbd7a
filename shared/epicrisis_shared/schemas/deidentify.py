"""`/deidentify`."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

from epicrisis_shared.schemas.common import TextRequest

PhiType = Literal["NAME", "DATE", "AGE", "LOCATION", "CONTACT", "ID", "PROFESSION"]
PHI_TYPES: tuple[str, ...] = get_args(PhiType)
Mode = Literal["tag", "mask", "surrogate"]
Policy = Literal["strict", "safe_harbor"]

MAX_TERMS = 1000
MAX_TERM_LENGTH = 200
Term = Annotated[str, Field(max_length=MAX_TERM_LENGTH)]


class DeidentifyRequest(TextRequest):
    mode: Mode = Field(
        "tag", description="`tag` writes `[NAME]`, `mask` an asterisk a character, `surrogate` a stand-in."
    )
    policy: Policy = Field(
        "strict",
        description="`safe_harbor` keeps ages under 90, professions, states, countries and recent years.",
    )
    patient_id: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_TERM_LENGTH,
        description="Keeps a patient's stand-ins and date shift the same from note to note.",
        repr=False,
    )
    known_identifiers: list[Term] = Field(
        [],
        max_length=MAX_TERMS,
        description="Terms that are always hidden, such as the patient's name and record number.",
        repr=False,
    )
    allow: list[Term] = Field(
        [],
        max_length=MAX_TERMS,
        description="A site's own terms, to be left in place. It never exposes a person's name.",
        repr=False,
    )


class Entity(BaseModel):
    """Where a hidden identifier stood in the text as sent."""

    start: int
    end: int
    type: PhiType
    score: float = Field(description="The highest confidence of any detector that found it, from 0 to 1.")


class DeidentifyReply(BaseModel):
    text: str
    entities: list[Entity]
    model: str = Field(description="The name of the bundle that answered.")
