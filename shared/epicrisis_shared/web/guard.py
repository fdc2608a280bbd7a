"""What every request passes through: the access check, errors as problem details, one log line."""

import hashlib
import hmac
import logging
import re
import time
from collections.abc import Mapping, Sequence
from http import HTTPMethod

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from epicrisis_shared.errors import AuthenticationError, EpicrisisError, ForbiddenError
from epicrisis_shared.problems import MEDIA_TYPE, sanitise, to_problem
from epicrisis_shared.settings import is_loopback

DOCS_ASSETS = "/docs/assets"
# A browser cannot send a key when it opens the docs. They hold no data, and ask for a key to make a call.
OPEN_PATHS = frozenset({"/", "/healthz", "/readyz", "/docs", "/openapi.json"})
# For errors too: a cache would keep the URL, and so the query.
NO_STORE = {"cache-control": "no-store"}

_AUTHORITY = re.compile(r"(?:https?://)?(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d*)?", re.IGNORECASE)

logger = logging.getLogger("epicrisis.access")


class Guard:
    """Pure ASGI middleware. No exception gets past it to the server, which would log its message."""

    def __init__(self, app: ASGIApp, api_keys: Sequence[SecretStr]) -> None:
        self._app = app
        self._digests = [_digest(key.get_secret_value().encode()) for key in api_keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            self._check_access(scope)
            await self._app(scope, receive, send_noting_status)
        except Exception as error:
            response = problem_response(sanitise(error))
            if not status:
                await response(scope, receive, send_noting_status)
        # The route as declared, not the path as sent: that, like its query string, can hold anything.
        route = getattr(scope.get("route"), "path", "-")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "-"
        logger.info("%s %s %d %.0f ms", method, route, status, (time.perf_counter() - started) * 1000)
        return None

    def _check_access(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if not self._digests:
            _refuse_foreign(headers)
        elif scope["path"] not in OPEN_PATHS and not scope["path"].startswith(f"{DOCS_ASSETS}/"):
            self._check_key(headers)

    def _check_key(self, headers: Headers) -> None:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        # Digests have one length, and all are compared, so the time taken tells nothing of any key.
        offered = _digest(key.strip(" ").encode("latin-1"))
        matches = sum(hmac.compare_digest(offered, digest) for digest in self._digests)
        if scheme.lower() != "bearer" or not matches:
            raise AuthenticationError("Send a valid API key in the header Authorization: Bearer <key>.")


def problem_response(error: EpicrisisError, headers: Mapping[str, str] | None = None) -> Response:
    problem = to_problem(error)
    if isinstance(error, AuthenticationError):
        headers = {"www-authenticate": "Bearer"}
    return Response(problem.model_dump_json(), problem.status, {**NO_STORE, **(headers or {})}, MEDIA_TYPE)


def _refuse_foreign(headers: Headers) -> None:
    """Any web page can make a browser call loopback, directly or by rebinding its own name."""
    for header in ("Host", "Origin"):
        for value in headers.getlist(header):
            match = _AUTHORITY.fullmatch(value)
            if not match or not is_loopback(match[1] or match[2]):
                raise ForbiddenError(
                    f"Without API keys, the {header} header must name localhost or a loopback address. "
                    "Set EPICRISIS_API_KEYS to answer other callers."
                )


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()
