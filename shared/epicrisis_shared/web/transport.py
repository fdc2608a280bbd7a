"""The httpx transport."""

import re
from collections.abc import Collection, Sequence

import httpx
from pydantic import BaseModel, ValidationError

from epicrisis_shared.errors import AccessError, ConfigurationError, EpicrisisError, UnavailableError
from epicrisis_shared.problems import to_error
from epicrisis_shared.schemas.common import ModelInfo, ModelsReply, Problem, Request
from epicrisis_shared.service import Route
from epicrisis_shared.web.query import to_query

_CONNECT_SECONDS = 5.0
# Under uvicorn's 5 s, so that a request never goes down a connection that the server is closing.
_KEEP_ALIVE_SECONDS = 4.0


class HttpTransport:
    """Reaches the services of another Epicrisis server. `peer` is what errors call that server."""

    def __init__(self, url: str, api_key: str | None, timeout: float, peer: str = "The server") -> None:
        if api_key and not re.fullmatch(r"[ -~]*[!-~]", api_key):
            raise ConfigurationError("An API key is printable ASCII, with no space or line break at its end.")
        self._peer = peer
        self._http = httpx.Client(
            base_url=_parse_url(url),
            headers={"authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            limits=httpx.Limits(keepalive_expiry=_KEEP_ALIVE_SECONDS),
            # Notes must not pass through a proxy that the environment names. Its certificate
            # authorities (SSL_CERT_FILE) do count, for sites that run their own.
            trust_env=False,
            verify=httpx.create_ssl_context(trust_env=True),
        )

    def call[Reply: BaseModel](self, route: Route[Reply], request: Request) -> Reply:
        if route.verb == "GET":
            return self._send(self._get(route.path, to_query(request)), route.reply)
        return self._send(self._post(route.path, _to_json(request)), route.reply)

    def call_batch[Reply: BaseModel](
        self, route: Route[Reply], requests: Sequence[Request]
    ) -> list[Reply | Problem]:
        body = f'{{"documents":[{",".join(map(_to_json, requests))}]}}'
        reply = self._send(self._post(route.batch_path, body), route.batch_reply)
        return reply.unpack()

    def models(self) -> list[ModelInfo]:
        return self._send(self._get("/models"), ModelsReply).models

    def close(self) -> None:
        self._http.close()

    def _get(self, path: str, query: bytes = b"") -> httpx.Request:
        request = self._http.build_request("GET", path)
        if query:  # httpx logs each URL, so the query goes into the request line alone.
            request.extensions["target"] = request.url.raw_path + b"?" + query
        return request

    def _post(self, path: str, body: str) -> httpx.Request:
        return self._http.build_request(
            "POST", path, content=body, headers={"content-type": "application/json"}
        )

    def _send[Reply: BaseModel](self, request: httpx.Request, reply: type[Reply]) -> Reply:
        try:
            response = self._http.send(request)
            if response.is_success:
                return reply.model_validate_json(response.content)
            error = self._error(Problem.model_validate_json(response.content))
        except httpx.HTTPError as failure:
            # Only a failure to connect is sure to come before any of the note was sent or echoed.
            cause = f": {failure}" if isinstance(failure, httpx.ConnectError) else ""
            error = UnavailableError(f"{self._peer} did not answer ({type(failure).__name__}{cause}).")
        except ValidationError:
            error = UnavailableError(
                f"{self._peer} sent a reply, with status {response.status_code}, that is not from Epicrisis."
            )
        raise error

    def _error(self, problem: Problem) -> EpicrisisError:
        return to_error(problem)


class RelayTransport(HttpTransport):
    """A gateway's way to one of its services, whose bundles have the given `tasks`."""

    def __init__(
        self, url: str, api_key: str | None, timeout: float, service: str, tasks: Collection[str]
    ) -> None:
        super().__init__(url, api_key, timeout, peer=f"The {service} service")
        self._tasks = tasks

    def models(self) -> list[ModelInfo]:
        # That server may run other services too, and they do not answer this gateway.
        models = [model for model in super().models() if model.task in self._tasks]
        if not models:
            raise UnavailableError(f"{self._peer} does not run on the server that its URL names.")
        return models

    def _error(self, problem: Problem) -> EpicrisisError:
        error = to_error(problem)
        if isinstance(error, AccessError):  # Passed on, it would blame the key of the gateway's caller.
            return UnavailableError(f"{self._peer} refused the gateway. Check EPICRISIS_SERVICE_API_KEY.")
        return error


def _parse_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise ConfigurationError("A server's URL looks like http://host:port or https://host.")
    return parsed


def _to_json(request: BaseModel) -> str:
    return request.model_dump_json(exclude_unset=True)
