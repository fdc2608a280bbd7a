"""Parts that every route shares."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Request(BaseModel):
    # A misspelt option must not silently weaken a redaction, and an error must not repeat the note.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class TextRequest(Request):
    text: str = Field(description="The document, as plain text.", repr=False)
    language: str | None = Field(None, description="An ISO 639-1 code such as `en`; `en-GB` works too.")
    offsets: Literal["codepoints", "utf16"] = Field(
        "codepoints", description="What the reply's offsets count. Java, C# and JavaScript want `utf16`."
    )
