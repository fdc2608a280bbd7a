"""Request bodies: read within the limits, and parsed with errors that quote nothing."""

import json
import re
from itertools import islice

from starlette.requests import ClientDisconnect, Request

from epicrisis_shared.errors import MalformedBodyError, MediaTypeError
from epicrisis_shared.service import too_large

# A string (closed or not), a comma or an opening bracket.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)


async def read_body(request: Request, max_bytes: int) -> bytearray:
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large("body", max_bytes, "bytes")
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise MediaTypeError(
            'Send JSON, such as {"text": "..."}, with the header Content-Type: application/json. '
            "With curl, add -H 'Content-Type: application/json'."
        )
    body = bytearray()
    try:
        async for chunk in request.stream():
            if len(body) + len(chunk) > max_bytes:
                raise too_large("body", max_bytes, "bytes")
            body += chunk
    except ClientDisconnect:
        raise MalformedBodyError("The connection closed before the end of the body.") from None
    return body


def parse_json(body: bytes | bytearray, max_tokens: int) -> object:
    """With `json`, since pydantic's parser would fail a whole batch for one lone surrogate."""
    try:
        source = body.decode("utf-8-sig")
        # The parser holds the interpreter lock, and millions of tiny values would take it seconds.
        if len(source) > max_tokens and any(islice(_TOKEN.finditer(source), max_tokens, None)):
            raise too_large("body", max_tokens, "tokens")
        return json.loads(source, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError as error:
        fault = f"is not UTF-8: see byte {error.start:,}"
    except json.JSONDecodeError as error:
        fault = f"is not JSON: {error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except RecursionError:
        fault = "is nested too deeply"
    except ValueError:
        fault = "holds a number with too many digits"
    raise MalformedBodyError(f"The body {fault}.")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """The last of two `known_identifiers` would silently win."""
    if len(fields := dict(pairs)) < len(pairs):
        raise MalformedBodyError("The body gives a field twice.")
    return fields
