"""The scaffold that puts services behind FastAPI routes."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from epicrisis_shared.errors import InvalidRequestError, MethodNotAllowedError, NotFoundError
from epicrisis_shared.problems import contain
from epicrisis_shared.schemas.common import Batch, Health, ModelsReply
from epicrisis_shared.service import Dispatcher, Route
from epicrisis_shared.settings import ServerSettings
from epicrisis_shared.web import openapi
from epicrisis_shared.web.body import parse_json, read_body
from epicrisis_shared.web.guard import DOCS_ASSETS, NO_STORE, Guard, problem_response
from epicrisis_shared.web.query import parse_query


def create_app(dispatcher: Dispatcher, routes: Sequence[Route[Any]], settings: ServerSettings) -> FastAPI:
    """Serves those of the routes whose service the dispatcher reaches."""
    routes = [route for route in routes if route.service in dispatcher.transports]
    app = FastAPIOffline(
        title="Epicrisis",
        version=version("epicrisis"),
        description="Offsets count Unicode code points in the text as sent, end exclusive.",
        redoc_url=None,
        static_url=DOCS_ASSETS,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        generate_unique_id_function=lambda route: route.path.strip("/").replace("/", "_"),
        # The redirect would repeat the query string.
        redirect_slashes=False,
        # FastAPI's own OpenTelemetry records URLs and exception messages, and exposes bodies.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={404: _not_found, 405: _method_not_allowed},
    )
    app.add_middleware(Guard, api_keys=settings.api_keys)

    # A pool of their own, so that probes never queue behind documents.
    pool = ThreadPoolExecutor(settings.request_threads, thread_name_prefix="epicrisis-request")
    for route in routes:
        add = partial(app.add_api_route, methods=[route.verb], tags=[route.service])
        single = _endpoint(route, partial(dispatcher.answer, route), pool, settings)
        add(route.path, single, response_model=route.reply, summary=route.summary)
        if route.has_batch:
            batch = _endpoint(route, partial(_answer_batch, dispatcher, route), pool, settings)
            summary = "The same for several documents, with a result or an error for each"
            add(route.batch_path, batch, response_model=route.batch_reply, summary=summary)
    _add_server_routes(app, dispatcher)

    generate = app.openapi
    app.openapi = cache(lambda: openapi.complete(generate(), routes, bool(settings.api_keys)))  # type: ignore[method-assign]
    return app


def _endpoint(
    route: Route[Any], answer: Callable[[object], BaseModel], pool: Executor, settings: ServerSettings
) -> Callable[[Request], Awaitable[Response]]:
    """Parses, answers and serialises in one trip to a thread. FastAPI would do two of them on the loop."""

    def work(parse: Callable[[], object]) -> bytes:
        return answer(parse()).model_dump_json().encode()

    async def endpoint(request: Request) -> Response:
        parse: Callable[[], object]
        if route.verb == "GET":
            parse = partial(parse_query, request.scope["query_string"], route.request)
        elif request.scope["query_string"]:
            raise InvalidRequestError("This route takes its options in the body, and no query string.")
        else:
            body = await read_body(request, settings.max_body_bytes)
            parse = partial(parse_json, body, settings.max_body_tokens)
        reply = await asyncio.get_running_loop().run_in_executor(pool, contain, work, parse)
        return Response(reply, media_type="application/json", headers=NO_STORE)

    return endpoint


def _answer_batch(dispatcher: Dispatcher, route: Route[Any], fields: object) -> BaseModel:
    return route.batch_reply.pack(dispatcher.answer_batch(route, Batch[Any].parse(fields).documents))


def _add_server_routes(app: FastAPI, dispatcher: Dispatcher) -> None:
    @app.get("/models", tags=["server"], summary="List the models being served")
    def models() -> ModelsReply:
        return ModelsReply(models=dispatcher.models())

    @app.get("/healthz", tags=["server"], summary="Check that the process is alive")
    async def healthz() -> Health:
        return Health(status="ok")

    @app.get("/readyz", tags=["server"], summary="Check that every service can answer")
    def readyz() -> Health:
        dispatcher.models()
        return Health(status="ok")

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")


async def _not_found(request: Request, error: HTTPException) -> Response:
    return problem_response(NotFoundError("There is no such route. /docs lists them."))


async def _method_not_allowed(request: Request, error: HTTPException) -> Response:
    refusal = MethodNotAllowedError("The route does not take this method. See the Allow header.")
    return problem_response(refusal, error.headers)
