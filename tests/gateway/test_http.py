import http.client
import json

import pytest

NOTE = "Write to alice.hartley@example.org about the chest pain."
HIDDEN = "Write to [CONTACT] about the chest pain."
JSON = {"content-type": "application/json"}
FIELDS = "text, language, offsets, mode, policy, patient_id, known_identifiers, allow"


def read_reply(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return reply.status, json.loads(reply.read())


def test_a_note_is_answered_as_in_process(server, pipeline):
    response = server.http.post("/deidentify", json={"text": NOTE})
    assert response.status_code == 200
    assert response.json()["text"] == HIDDEN
    assert response.json() == pipeline.deidentify(NOTE).model_dump()


def test_probes_and_models(server):
    assert server.http.get("/healthz").json() == server.http.get("/readyz").json() == {"status": "ok"}
    model, *others = server.http.get("/models").json()["models"]
    assert {other["task"] for other in others} == {
        "concepts",
        "mentions",
        "embedder",
        "terminology",
        "code-system",
        "kgc",
    }
    assert (model["task"], sorted(model["languages"])) == ("deidentify", ["ca", "de", "en", "es"])
    assert model["name"] == server.http.post("/deidentify", json={"text": NOTE}).json()["model"]


def test_a_bad_document_fails_alone_in_a_batch(server):
    documents = [
        {"text": NOTE},
        {"txt": NOTE},
        NOTE,
        {"text": "\ud800"},
        {"text": NOTE, "language": "fi"},
        {"text": "a" * 1_000_001},
        {"text": NOTE, "mode": "mask"},
    ]
    response = server.http.post(
        "/deidentify/batch", content=json.dumps({"documents": documents}), headers=JSON
    )
    first, *failed, last = response.json()["results"]
    assert first == {"result": server.http.post("/deidentify", json=documents[0]).json(), "error": None}
    assert last == {"result": server.http.post("/deidentify", json=documents[-1]).json(), "error": None}
    assert [(each["result"], each["error"]["title"]) for each in failed] == [
        (None, "Invalid request"),
        (None, "Invalid request"),
        (None, "Invalid request"),
        (None, "Unsupported language"),
        (None, "Too large"),
    ]


@pytest.mark.parametrize(("count", "status"), [(0, 200), (256, 200), (257, 413)])
def test_the_batch_limit(server, count, status):
    response = server.http.post("/deidentify/batch", json={"documents": [{"text": "No pain."}] * count})
    assert response.status_code == status


@pytest.mark.parametrize(
    ("path", "body", "status", "detail"),
    [
        ("", b"{}", 422, "text: Field required."),
        ("", b"[]", 422, "Input should be an object."),
        ("", b'{"text": 1}', 422, "text: Input should be a valid string."),
        ("", b'{"text": "", "polcy": "strict"}', 422, f"Unknown field; the fields are {FIELDS}."),
        ("", b'{"text": "", "mode": "x"}', 422, "mode: Input should be 'tag', 'mask' or 'surrogate'."),
        ("", rb'{"text": "\udc00"}', 422, "text: Input should be valid Unicode, without lone surrogates."),
        ("", b"", 400, "The body is not JSON: Expecting value at line 1, column 1."),
        ("/batch", b'{"documents": {}}', 422, "documents: Input should be a valid list."),
        ("/batch", b'{"documents": [], "mode": "mask"}', 422, "Unknown field; the fields are documents."),
        ("/", b"{}", 404, "There is no such route. /docs lists them."),
    ],
)
def test_an_error_names_its_cause(server, path, body, status, detail):
    response = server.http.post(f"/deidentify{path}", content=body, headers=JSON)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert (response.json()["status"], response.json()["detail"]) == (status, detail)


def test_a_bare_curl_is_told_which_header_to_add(server):
    form = {"content-type": "application/x-www-form-urlencoded"}
    response = server.http.post("/deidentify", content=json.dumps({"text": NOTE}), headers=form)
    assert response.status_code == 415
    assert "-H 'Content-Type: application/json'" in response.json()["detail"]


def test_a_wrong_method_is_told_the_right_one(server):
    response = server.http.get("/deidentify")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")


def test_a_client_that_offers_http2_is_answered(server):
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}
    assert server.http.post("/deidentify", json={"text": NOTE}, headers=offer).json()["text"] == HIDDEN


@pytest.mark.parametrize(
    "rest",
    [
        pytest.param(b"Content-Length: 16000001\r\n\r\n", id="declared"),
        pytest.param(b"Transfer-Encoding: chunked\r\n\r\nFFFFFFF\r\n" + b" " * 16_000_001, id="chunked"),
    ],
)
def test_a_large_body_is_refused_before_it_ends(server, rest):
    head = b"POST /deidentify HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with server.connect() as connection:
        connection.sendall(head + rest)
        status, problem = read_reply(connection)
    assert status == 413
    assert problem["detail"] == (
        "The body has more than 16,000,000 bytes. The limit is set by EPICRISIS_MAX_BODY_BYTES."
    )


def test_a_body_at_the_limit_is_answered(server):
    body = json.dumps({"text": NOTE}).encode().ljust(16_000_000)
    assert server.http.post("/deidentify", content=body, headers=JSON).json()["text"] == HIDDEN


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"origin": "http://localhost:8000"}, 200),
        ({"host": "site.example"}, 403),
        ({"host": "127.0.0.1.site.example"}, 403),
        ({"host": "localhost@site.example"}, 403),
        ({"origin": "https://site.example"}, 403),
        ({"origin": "http://localhost.site.example"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_without_keys_only_loopback_names_are_answered(server, headers, status):
    assert server.http.post("/deidentify", json={"text": NOTE}, headers=headers).status_code == status


class TestWithKeys:
    @pytest.fixture(scope="class")
    @staticmethod
    def locked(serve):
        with serve("--service", "deidentify", api_keys="first-key, second-key") as running:
            yield running

    @pytest.mark.parametrize(
        ("authorization", "status"),
        [
            ("Bearer first-key", 200),
            ("bearer second-key", 200),
            ("Bearer first-ke", 401),
            ("Bearer first-key, second-key", 401),
            ("Basic first-key", 401),
            ("Bearer", 401),
            (b"Bearer \xff", 401),
        ],
    )
    def test_a_key_is_needed_under_any_host(self, locked, authorization, status):
        headers = {"authorization": authorization, "host": "site.example"}
        assert locked.http.post("/deidentify", json={"text": NOTE}, headers=headers).status_code == status

    @pytest.mark.parametrize("path", ["/models", "/deidentify", "/deidentify/batch", "/unknown"])
    def test_routes_are_closed(self, locked, path):
        response = locked.http.get(path)
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")

    @pytest.mark.parametrize("path", ["/healthz", "/readyz", "/docs", "/docs/assets/swagger-ui.css"])
    def test_probes_and_docs_are_open(self, locked, path):
        assert locked.http.get(path).status_code == 200

    def test_the_docs_ask_for_a_key(self, locked):
        document = locked.http.get("/openapi.json").json()
        assert document["components"]["securitySchemes"] == {"ApiKey": {"type": "http", "scheme": "bearer"}}
        assert document["paths"]["/deidentify"]["post"]["security"] == [{"ApiKey": []}]
        assert "security" not in document["paths"]["/healthz"]["get"]


def test_an_option_is_never_dropped_silently(server):
    assert server.http.post("/deidentify?mode=mask", json={"text": "Ann Lee"}).status_code == 422
    twice = '{"text": "Ann Lee", "known_identifiers": ["Lee"], "known_identifiers": []}'
    response = server.http.post("/deidentify", content=twice, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["detail"]) == (400, "The body gives a field twice.")
