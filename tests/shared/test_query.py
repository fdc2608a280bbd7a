"""A GET route of a service that the gateway has never heard of, in process and over HTTP."""

import logging
import socket
import threading
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from epicrisis_shared.errors import InvalidRequestError, NotFoundError, ProcessingError, TooLargeError
from epicrisis_shared.schemas.common import Request
from epicrisis_shared.service import Dispatcher, LocalTransport, Route
from epicrisis_shared.settings import Limits, ServerSettings
from epicrisis_shared.web.app import create_app
from epicrisis_shared.web.transport import HttpTransport, RelayTransport

MARKER = "Zqxmarker"


class Question(Request):
    q: str = Field(description="Anything.")
    shelves: list[str] | None = Field(None, min_length=1)
    top_k: int = 3
    share: float = 0.5
    exact: bool = False


class Echo(BaseModel):
    question: Question


class Library:
    def find(self, request):
        if request.q.startswith("missing"):
            raise NotFoundError("There is no such book.")
        if request.q.startswith("crash"):
            raise KeyError(request.q)
        return Echo(question=request)


EXAMPLES = {"Plain": {"q": "tea"}, "Narrow": {"q": "jam", "shelves": ["a", "b"]}}
FIND = Route("/find", "library", "find", Question, Echo, "Find", EXAMPLES, verb="GET", raises=[NotFoundError])


def reach(transport):
    return Dispatcher({"library": transport}, Limits())


@contextmanager
def serving(dispatcher, prefix=""):
    app = create_app(dispatcher, [FIND], ServerSettings())
    app.root_path = prefix
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}{prefix}"
        finally:
            server.should_exit = True
            thread.join()
            dispatcher.close()


@pytest.fixture(scope="module")
def url():
    with serving(reach(LocalTransport(Library, threads=1)), prefix="/behind/a/proxy") as running:
        yield running


@pytest.fixture(scope="module")
def http(url):
    with httpx.Client(base_url=url, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module", params=["in process", "over HTTP", "relayed"])
def dispatcher(request, url):
    with serving(reach(RelayTransport(url, None, 30, "library", ()))) as gateway:
        peer = {"over HTTP": url, "relayed": gateway}.get(request.param)
        dispatcher = reach(HttpTransport(peer, None, 30) if peer else LocalTransport(Library, threads=1))
        yield dispatcher
        dispatcher.close()


words = st.text('a &=+%#?/;,[]\0\r\n\\"é😀', max_size=20)
options = {
    "shelves": st.none() | st.lists(words, min_size=1, max_size=3),
    "top_k": st.integers(-(10**6), 10**6),
    "share": st.floats(allow_nan=False, allow_infinity=False),
    "exact": st.booleans(),
}


@settings(derandomize=True, deadline=None, max_examples=50)
@given(fields=st.fixed_dictionaries({"q": words}, optional=options))
def test_a_request_arrives_as_it_was_sent(dispatcher, fields):
    assert dispatcher.answer(FIND, fields).model_dump() == {"question": Question(**fields).model_dump()}


@pytest.mark.parametrize(
    ("fields", "kind", "message"),
    [
        ({"q": f"missing {MARKER}"}, NotFoundError, "There is no such book."),
        ({"q": f"crash {MARKER}"}, ProcessingError, "Processing failed unexpectedly. The log says where."),
        ({"q": [MARKER]}, InvalidRequestError, "q: Input should be a valid string."),
    ],
)
def test_errors_are_identical_and_no_log_holds_the_query(dispatcher, caplog, fields, kind, message):
    # `serve` turns uvicorn's access log off by detaching it, but pytest attaches itself to such loggers.
    caplog.set_level(logging.ERROR, "uvicorn.access")
    caplog.set_level(logging.DEBUG)
    assert dispatcher.answer(FIND, {"q": MARKER}).question.q == MARKER
    with pytest.raises(kind) as raised:
        dispatcher.answer(FIND, fields)
    assert str(raised.value) == message
    assert MARKER not in caplog.text


def test_a_query_too_long_for_a_url_is_refused_unsent(dead_url):
    with pytest.raises(TooLargeError, match="more than 8,000 bytes"):
        reach(HttpTransport(dead_url, None, 30)).answer(FIND, {"q": "a" * 100_000})


def test_a_list_repeats_its_parameter(http):
    response = http.get("/find?q=caf%C3%A9+noir&shelves=a,b&shelves=c&exact=true")
    question = {"q": "café noir", "shelves": ["a,b", "c"], "top_k": 3, "share": 0.5, "exact": True}
    assert (response.json(), response.headers["cache-control"]) == ({"question": question}, "no-store")


@pytest.mark.parametrize(
    ("query", "status", "detail"),
    [
        ("", 422, "q: Field required."),
        (f"q=a&{MARKER}", 422, "Unknown field; the fields are q, shelves, top_k, share, exact."),
        (f"q=a&q={MARKER}", 422, "q: Give this parameter only once."),
        (f"q=a&exact={MARKER}", 422, "exact: Input should be a valid boolean, unable to interpret input."),
        (f"q={MARKER}%E9", 422, "The query string is not percent-encoded UTF-8."),
        (f"q={MARKER}%ED%A0%80", 422, "The query string is not percent-encoded UTF-8."),
        pytest.param(f"q={MARKER * 900}", 413, "The query string has more than 8,000 bytes.", id="long"),
        (f"q=missing+{MARKER}", 404, "There is no such book."),
    ],
)
def test_an_error_names_its_cause_and_is_not_cached(http, query, status, detail):
    response = http.get(f"/find?{query}")
    assert (response.status_code, response.json()["detail"]) == (status, detail)
    assert response.headers["cache-control"] == "no-store"


def test_the_route_takes_no_post_and_has_no_batch(http):
    assert http.post("/find", json={"q": "tea"}).headers["allow"] == "GET, HEAD"
    assert http.get("/find/batch?q=tea").status_code == 404


def test_the_parameters_are_documented_with_their_examples(http):
    operation = http.get("/openapi.json").json()["paths"]["/find"]["get"]
    q, shelves, top_k, *_ = operation["parameters"]
    assert (q["name"], q["in"], q["required"], q["description"]) == ("q", "query", True, "Anything.")
    assert {title: each["value"] for title, each in q["examples"].items()} == {
        "Plain": "tea",
        "Narrow": "jam",
    }
    assert (shelves["required"], shelves["schema"]["type"]) == (False, "array")
    assert top_k["schema"]["default"] == 3
    assert "requestBody" not in operation
    assert list(operation["responses"]) == ["200", "403", "404", "413", "422", "500", "503"]
