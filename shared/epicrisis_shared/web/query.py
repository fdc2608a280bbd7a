"""A request as a query string, and back. A list repeats its parameter, and null leaves it out."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qs, urlencode

from epicrisis_shared.errors import InvalidRequestError, TooLargeError
from epicrisis_shared.schemas.common import Request

# Common proxies, and uvicorn at twice this, refuse a longer request line without saying why.
MAX_QUERY_BYTES = 8000


def to_query(request: Request) -> bytes:
    fields = request.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    return _within_limit(urlencode(fields, doseq=True).encode("ascii"))


def parse_query(query: bytes, model: type[Request]) -> dict[str, str | list[str]]:
    """The fields for `model.parse`, which refuses those that are unknown."""
    try:
        given = parse_qs(_within_limit(query).decode("utf-8"), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise InvalidRequestError("The query string is not percent-encoded UTF-8.") from None
    fields: dict[str, str | list[str]] = dict(given)
    for name in _single_fields(model):
        if name in given:
            fields[name], *repeats = given[name]
            if repeats:
                raise InvalidRequestError(f"{name}: Give this parameter only once.")
    return fields


def without_null(schema: Mapping[str, Any]) -> dict[str, Any]:
    """A field's JSON schema, as a query string can express it."""
    plain = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    options = [option for option in schema.get("anyOf", [{}]) if option.get("type") != "null"]
    return plain | (options[0] if len(options) == 1 else {"anyOf": options})


@cache
def _single_fields(model: type[Request]) -> list[str]:
    fields = model.model_json_schema()["properties"]
    return [name for name, schema in fields.items() if without_null(schema).get("type") != "array"]


def _within_limit(query: bytes) -> bytes:
    if len(query) > MAX_QUERY_BYTES:
        raise TooLargeError(f"The query string has more than {MAX_QUERY_BYTES:,} bytes.")
    return query
