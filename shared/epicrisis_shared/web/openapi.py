"""What FastAPI cannot work out for the OpenAPI document, since the routes read their own bodies."""

from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from pydantic.json_schema import models_json_schema

from epicrisis_shared.problems import MEDIA_TYPE, STATUSES, to_problem
from epicrisis_shared.schemas.common import Batch, Problem
from epicrisis_shared.service import Route
from epicrisis_shared.web.guard import OPEN_PATHS

Json = dict[str, Any]

_BODY_STATUSES = {400, 413, 415, 422}


def complete(document: Json, routes: Sequence[Route[Any]], needs_key: bool) -> Json:
    """Adds request bodies, examples, errors and the API key."""
    bodies: dict[str, tuple[Any, Mapping[str, Any]]] = {}
    for route in routes:
        bodies[route.path] = route.request, route.examples
        batch = {"Several documents": {"documents": list(route.examples.values())}}
        bodies[route.batch_path] = Batch[route.request], batch  # type: ignore[name-defined]
    models = [Problem, *(model for model, _ in bodies.values())]
    references, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )
    document["components"]["schemas"] |= schemas["$defs"]
    if needs_key:
        document["components"]["securitySchemes"] = {"ApiKey": {"type": "http", "scheme": "bearer"}}

    for path, operations in document["paths"].items():
        for operation in operations.values():
            statuses = {500, 503} if needs_key else {403, 500, 503}
            if needs_key and path not in OPEN_PATHS:
                operation["security"] = [{"ApiKey": []}]
                statuses.add(401)
            if path in bodies:
                model, examples = bodies[path]
                content = _content("application/json", references[model, "validation"], examples)
                operation["requestBody"] = {"required": True, **content}
                statuses |= _BODY_STATUSES
            operation["responses"] |= _errors(sorted(statuses), references[Problem, "validation"])
    return document


def _errors(statuses: Iterable[int], schema: Json) -> Json:
    problems = [to_problem(kind(kind.__doc__)) for kind in STATUSES]
    return {
        str(status): {
            "description": HTTPStatus(status).phrase,
            **_content(MEDIA_TYPE, schema, {p.title: p.model_dump() for p in problems if p.status == status}),
        }
        for status in statuses
    }


def _content(media_type: str, schema: Json, examples: Mapping[str, Any]) -> Json:
    titled = {title: {"summary": title, "value": value} for title, value in examples.items()}
    return {"content": {media_type: {"schema": schema, "examples": titled}}}
