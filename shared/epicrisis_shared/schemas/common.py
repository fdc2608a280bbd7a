"""Parts that every route shares."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from epicrisis_shared.errors import InvalidRequestError

_FAULTS_SHOWN = 5
_PLAINER_MESSAGES = {
    "model_type": "Input should be an object",
    "string_unicode": "Input should be valid Unicode, without lone surrogates",
}


class Request(BaseModel):
    # A misspelt option must not silently weaken a redaction, and an error must not repeat the note.
    # Any length constraint makes pydantic read each string, and so refuse lone surrogates.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, str_min_length=0)

    @classmethod
    def parse(cls, fields: object) -> Self:
        """Validates what a caller sent. The error says what is wrong and where, and quotes none of it."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = error.errors(include_url=False, include_context=False, include_input=False)
        raise InvalidRequestError(" ".join(map(_explain, faults[:_FAULTS_SHOWN])))

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, fields: object) -> object:
        # pydantic's own refusal names the unknown key, which can be a whole note.
        if isinstance(fields, Mapping) and not fields.keys() <= cls.model_fields.keys():
            known = {"known": ", ".join(cls.model_fields)}
            raise PydanticCustomError("extra_forbidden", "Unknown field; the fields are {known}", known)
        return fields


def _explain(fault: ErrorDetails) -> str:
    message = _PLAINER_MESSAGES.get(fault["type"], fault["msg"].removeprefix("Value error, ")).rstrip(".")
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {message}." if place else f"{message}."


class TextRequest(Request):
    text: str = Field(description="The document, as plain text.", repr=False)
    language: str | None = Field(None, description="An ISO 639-1 code such as `en`; `en-GB` works too.")
    offsets: Literal["codepoints", "utf16"] = Field(
        "codepoints", description="What the reply's offsets count. Java, C# and JavaScript want `utf16`."
    )


class Problem(BaseModel):
    """An error, as RFC 9457 problem details. It never holds any of the request."""

    type: str = Field(description="Names the kind of error, for programs.")
    title: str
    status: int
    detail: str = Field(description="Names the cause, for people.")


class Batch[T](Request):
    documents: list[T] = Field(description="Each is a request of its own, with its own options.", repr=False)


class Outcome[T](BaseModel):
    """What became of one document. Exactly one of the two fields is not null."""

    result: T | None
    error: Problem | None


class BatchReply[T](BaseModel):
    results: list[Outcome[T]] = Field(description="In the order of the documents.")

    @classmethod
    def pack(cls, answers: Iterable[T | Problem]) -> Self:
        results = [
            {"result": None, "error": each} if isinstance(each, Problem) else {"result": each, "error": None}
            for each in answers
        ]
        return cls.model_validate({"results": results})

    def unpack(self) -> list[T | Problem]:
        return [outcome.error or cast(T, outcome.result) for outcome in self.results]


class ModelInfo(BaseModel):
    name: str
    task: str
    languages: list[str]
    labels: list[str]
    device: str
    scores: dict[str, Any] = Field(description="As recorded in the bundle's manifest.")


class ModelsReply(BaseModel):
    models: list[ModelInfo]


class Health(BaseModel):
    status: Literal["ok"]
