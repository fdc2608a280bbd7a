"""What FastAPI cannot work out for the OpenAPI document, since the routes read their own requests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from pydantic.json_schema import models_json_schema

from epicrisis_shared.problems import MEDIA_TYPE, STATUSES, to_problem
from epicrisis_shared.schemas.common import Batch, Problem
from epicrisis_shared.service import Route
from epicrisis_shared.web.guard import OPEN_PATHS
from epicrisis_shared.web.query import without_null

Json = dict[str, Any]

_REQUEST_STATUSES = {"GET": {413, 422}, "POST": {400, 413, 415, 422}}
_COMPONENTS = "#/components/schemas/"


def complete(document: Json, routes: Sequence[Route[Any]], needs_key: bool) -> Json:
    """Adds request bodies, query parameters, examples, errors and the API key."""
    requests = dict(_requests(routes))
    models = [Problem, *(model for _, model, _ in requests.values())]
    references, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template=_COMPONENTS + "{model}"
    )
    components = document["components"]["schemas"]
    components |= schemas["$defs"]
    if needs_key:
        document["components"]["securitySchemes"] = {"ApiKey": {"type": "http", "scheme": "bearer"}}

    for path, operations in document["paths"].items():
        for operation in operations.values():
            statuses = {500, 503} if needs_key else {403, 500, 503}
            if needs_key and path not in OPEN_PATHS:
                operation["security"] = [{"ApiKey": []}]
                statuses.add(401)
            if path in requests:
                route, model, examples = requests[path]
                reference = references[model, "validation"]
                if route.verb == "GET":
                    name = reference["$ref"].removeprefix(_COMPONENTS)
                    components.pop(name, None)  # Its fields are written out, so nothing refers to it.
                    operation["parameters"] = _parameters(schemas["$defs"][name], examples)
                else:
                    content = _content("application/json", reference, examples)
                    operation["requestBody"] = {"required": True, **content}
                statuses |= _REQUEST_STATUSES[route.verb] | {STATUSES[kind] for kind in route.raises}
            operation["responses"] |= _errors(sorted(statuses), references[Problem, "validation"])
    return document


def _requests(
    routes: Sequence[Route[Any]],
) -> Iterator[tuple[str, tuple[Route[Any], Any, Mapping[str, Any]]]]:
    """Each path, with its route, its request's model and its examples."""
    for route in routes:
        yield route.path, (route, route.request, route.examples)
        if route.has_batch:
            batch = {"Several documents": {"documents": list(route.examples.values())}}
            yield route.batch_path, (route, Batch[route.request], batch)  # type: ignore[name-defined]


def _parameters(request: Json, examples: Mapping[str, Any]) -> list[Json]:
    parameters = []
    for name, field in request["properties"].items():
        parameter = {"name": name, "in": "query", "required": name in request.get("required", ())}
        parameter["schema"] = without_null(field)
        if "description" in field:
            parameter["description"] = field["description"]
        if values := {title: fields[name] for title, fields in examples.items() if name in fields}:
            parameter["examples"] = _titled(values)
        parameters.append(parameter)
    return parameters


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
    return {"content": {media_type: {"schema": schema, "examples": _titled(examples)}}}


def _titled(examples: Mapping[str, Any]) -> Json:
    return {title: {"summary": title, "value": value} for title, value in examples.items()}
