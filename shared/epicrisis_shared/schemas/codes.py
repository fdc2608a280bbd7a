"""`/codes`."""

from typing import Literal

from pydantic import BaseModel, Field

from epicrisis_shared.schemas.concepts import Mention, MentionsRequest

ICD_10_CM, ICD_O_3 = "icd-10-cm", "icd-o-3"
BUILT_IN_LANGUAGES = {ICD_10_CM: ("en", "es"), ICD_O_3: ("es",)}
"""These systems code the mentions that the concepts service finds."""
DEFAULT_TOP_K = 20

Setting = Literal["outpatient", "inpatient"]
Reason = Literal[
    "documented",
    "combination",
    "personal_history",
    "family_history",
    "negated",
    "hypothetical",
    "uncertain",
    "relative",
    "past",
    "not_billable",
    "less_specific",
    "combined",
    "symptom",
    "excludes1",
    "other_reading",
    "low_score",
]


class CodesRequest(MentionsRequest):
    system: str = Field(
        ICD_10_CM, description="`icd-10-cm`, `icd-o-3`, or the name of a coder that you trained."
    )
    setting: Setting = Field(
        "outpatient", description="Uncertain diagnoses are assigned only for `inpatient`."
    )
    top_k: int | None = Field(
        None,
        ge=1,
        le=1000,
        description=f"The most codes to return. Default: the best {DEFAULT_TOP_K}, and all assigned.",
    )
    mentions: list[Mention] | None = Field(
        None,
        description="As `/concepts/mentions` gives them. Without them, the gateway asks that route.",
        repr=False,
    )


class Evidence(BaseModel):
    start: int
    end: int


class Code(BaseModel):
    code: str
    title: str | None = Field(description="Null where the server has no titles for the system.")
    score: float = Field(description="From 0 to 1: how likely the note speaks of it, affirmed or not.")
    assigned: bool
    reason: Reason = Field(description="Why it is assigned, or why not.")
    see: str | None = Field(description="The code that takes its place, if one does.")
    billable: bool = Field(description="Whether it is a complete code, with none below it.")
    evidence: list[Evidence] = Field(description="In the order of the text.")


class CodesReply(BaseModel):
    codes: list[Code] = Field(description="The best first.")
    system: str
    release: str = Field(description="Of the code set. For a coder that you trained, its name.")
    language: str = Field(description="As given, or else as guessed.")
    model: str
