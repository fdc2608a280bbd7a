"""How a service is described, and the one interface through which it is reached."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock
from typing import Any, Literal, Protocol

from pydantic import BaseModel

from epicrisis_shared.bundle import Manifest
from epicrisis_shared.errors import EpicrisisError, TooLargeError
from epicrisis_shared.problems import contain, to_problem
from epicrisis_shared.schemas.common import BatchReply, ModelInfo, Problem, Request, TextRequest
from epicrisis_shared.settings import Limits


@dataclass(frozen=True)
class Route[Reply: BaseModel]:
    """One method of a service class, as callers see it."""

    path: str
    service: str
    method: str
    request: type[Request]
    reply: type[Reply]
    summary: str
    examples: Mapping[str, Mapping[str, Any]]
    """Requests by title, for the OpenAPI document."""
    verb: Literal["GET", "POST"] = "POST"
    """A POST's request is its JSON body, and a GET's is its query string."""
    raises: Sequence[type[EpicrisisError]] = ()
    """Its errors beyond those of any route, for the OpenAPI document."""

    @property
    def has_batch(self) -> bool:
        return issubclass(self.request, TextRequest)

    @property
    def batch_path(self) -> str:
        return f"{self.path}/batch"

    @property
    def batch_reply(self) -> type[BatchReply[Reply]]:
        return BatchReply[self.reply]  # type: ignore[name-defined]


class Service(Protocol):
    """A plain class with a thread-safe method for each of its routes: a request in, a reply out."""

    @property
    def device(self) -> str: ...

    def manifests(self) -> Sequence[Manifest]: ...


class Transport(Protocol):
    """The way to a service. It raises only `EpicrisisError`."""

    def call[Reply: BaseModel](self, route: Route[Reply], request: Request) -> Reply: ...

    def call_batch[Reply: BaseModel](
        self, route: Route[Reply], requests: Sequence[Request]
    ) -> list[Reply | Problem]: ...

    def models(self) -> list[ModelInfo]: ...

    def close(self) -> None: ...


class LocalTransport:
    """Reaches a service in this process, and makes it at its first use."""

    def __init__(self, make: Callable[[], Service], threads: int) -> None:
        self._make = make
        self._service: Service | None = None
        self._making = Lock()
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="epicrisis-batch")

    def load(self) -> Service:
        """After a failure, the next use tries again."""
        with self._making:
            if self._service is None:
                self._service = self._make()
            return self._service

    def call[Reply: BaseModel](self, route: Route[Reply], request: Request) -> Reply:
        method: Callable[[Request], Reply] = getattr(contain(self.load), route.method)
        return contain(method, request)

    def call_batch[Reply: BaseModel](
        self, route: Route[Reply], requests: Sequence[Request]
    ) -> list[Reply | Problem]:
        contain(self.load)  # A service that cannot load fails the batch once, not each document.
        return list(self._pool.map(lambda request: _attempt(self.call, route, request), requests))

    def models(self) -> list[ModelInfo]:
        service = contain(self.load)
        return [ModelInfo(**manifest.model_dump(), device=service.device) for manifest in service.manifests()]

    def close(self) -> None:
        self._pool.shutdown()


class Dispatcher:
    """Validates what callers send, holds it to the limits and passes it to its service.

    HTTP, the CLI and the Python API all enter here. A client has no limits: the server's apply.
    """

    def __init__(self, transports: Mapping[str, Transport], limits: Limits | None) -> None:
        self.transports = transports
        self._limits = limits

    def answer[Reply: BaseModel](self, route: Route[Reply], fields: object) -> Reply:
        return self.transports[route.service].call(route, self._admit(route, fields))

    def answer_batch[Reply: BaseModel](
        self, route: Route[Reply], documents: Sequence[object]
    ) -> list[Reply | Problem]:
        if self._limits and len(documents) > self._limits.max_batch_documents:
            raise too_large("batch", self._limits.max_batch_documents, "documents")
        admitted = [_attempt(self._admit, route, fields) for fields in documents]
        return call_remaining(self.transports[route.service], route, admitted)

    def models(self) -> list[ModelInfo]:
        return [model for transport in self._distinct_transports() for model in transport.models()]

    def close(self) -> None:
        for transport in self._distinct_transports():
            transport.close()

    def _admit(self, route: Route[Any], fields: object) -> Request:
        request = route.request.parse(fields)
        length = len(request.text) if isinstance(request, TextRequest) else 0
        if self._limits and length > self._limits.max_document_characters:
            raise too_large("document", self._limits.max_document_characters, "characters")
        return request

    def _distinct_transports(self) -> list[Transport]:
        return list(dict.fromkeys(self.transports.values()))


def call_remaining[Reply: BaseModel](
    transport: Transport, route: Route[Reply], documents: Sequence[Request | Problem]
) -> list[Reply | Problem]:
    """Documents that have failed already keep their problem, and their place."""
    answers = iter(transport.call_batch(route, [each for each in documents if not isinstance(each, Problem)]))
    return [each if isinstance(each, Problem) else next(answers) for each in documents]


def too_large(what: str, limit: int, unit: str) -> TooLargeError:
    setting = f"EPICRISIS_MAX_{what}_{unit}".upper()
    return TooLargeError(f"The {what} has more than {limit:,} {unit}. The limit is set by {setting}.")


def _attempt[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | Problem:
    try:
        return function(*args, **kwargs)
    except EpicrisisError as error:
        return to_problem(error)
