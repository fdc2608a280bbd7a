"""A marker string goes down every failure path, and must come back in no reply and no log."""

import json
import re
from contextlib import ExitStack

import pytest

MARKER = "Zqxmarker"
KEY = "Kqxsecret"
JSON = {"content-type": "application/json"}

DOCUMENTS = [
    (422, {"text": MARKER, MARKER: MARKER}),
    (422, {"text": [MARKER]}),
    (422, {"text": {MARKER: MARKER}}),
    (422, {"language": MARKER}),
    (422, {"text": MARKER, "language": MARKER}),
    (422, {"text": MARKER, "mode": MARKER, "policy": MARKER, "offsets": MARKER}),
    (422, {"text": MARKER, "known_identifiers": MARKER, "allow": [{MARKER: 1}], "patient_id": [MARKER]}),
    (422, {"text": f"{MARKER} \ud800"}),
    (422, {"text": MARKER, "known_identifiers": [f"{MARKER}\udc00"]}),
    (422, {"text": MARKER, f"{MARKER}\ud800": 1}),
    (422, {"text": MARKER, "mode": "surrogate", "patient_id": MARKER}),
    (422, {"text": "{\\rtf1\\ansi " + MARKER + "\\par}"}),
    (422, {"text": f"MSH|^~\\&|LAB|{MARKER}|||20240101||ADT^A01|1|P|2.5\rPID|1||1||{MARKER}^Ann"}),
    (422, MARKER),
    (422, [MARKER]),
    (413, {"text": MARKER * 1000}),
    (500, {"text": f"CRASH {MARKER}"}),
    (500, {"text": f"PANIC {MARKER}"}),
]

CONCEPTS_DOCUMENTS = [
    (422, {"text": MARKER, MARKER: MARKER}),
    (422, {"text": MARKER, "terminologies": [MARKER]}),
    (422, {"text": MARKER, "language": MARKER}),
    (
        422,
        {"text": MARKER, "terminologies": MARKER, "threshold": MARKER, "candidates": MARKER, "fast": MARKER},
    ),
    (422, {"text": MARKER, "language": [MARKER]}),
    (422, {"text": f"{MARKER} \ud800"}),
    (413, {"text": MARKER * 1000}),
    (500, {"text": f"CRASH {MARKER}"}),
    (500, {"text": f"PANIC {MARKER}"}),
]

CODES_DOCUMENTS = [
    (422, {"text": MARKER, "system": MARKER}),
    (422, {"text": MARKER, "language": MARKER, "setting": MARKER, "top_k": MARKER}),
    (422, {"text": MARKER, "language": "de"}),
    (422, {"text": MARKER, "mentions": [{MARKER: MARKER}]}),
    (422, {"text": MARKER, "mentions": [{"start": 0, "end": 99, "type": MARKER}]}),
    (413, {"text": MARKER * 1000}),
    (500, {"text": f"CRASH {MARKER}"}),
    (500, {"text": f"PANIC {MARKER}"}),
]

# Each follows `q=` and `id=`.
QUERIES = [
    (422, f"{MARKER}&{MARKER}={MARKER}"),
    (422, f"{MARKER}&q={MARKER}&id={MARKER}"),
    (422, f"{MARKER}&terminologies={MARKER}"),
    (422, f"{MARKER}&top_k={MARKER}"),
    (422, f"{MARKER}%FF"),
    (422, MARKER * 30),
    (413, MARKER * 1000),
    (500, f"CRASH+{MARKER}"),
]

BODIES = [
    (400, MARKER.encode()),
    (400, f'{{"text": "{MARKER}'.encode()),
    (400, f'{{"text": "{MARKER}\n"}}'.encode()),
    (400, f'{{"text": "\\{MARKER}"}}'.encode()),
    (400, f'{{"text": "{MARKER} é"}}'.encode("latin-1")),
    (400, f'{{"{MARKER}": {"[" * 15_000}'.encode()),
    (400, f'{{"{MARKER}": {"9" * 5000}}}'.encode()),
    (413, f'{{"{MARKER}": [{"0," * 30_000}0]}}'.encode()),
    (413, MARKER.encode() * 20_000),
]

HEAD = "POST /deidentify HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
BROKEN_HTTP = [
    f"{MARKER}\r\n\r\n",
    f"{MARKER} /{MARKER} HTTP/1.1\r\nHost: localhost\r\n\r\n",
    f"GET /{MARKER} HTTP/{MARKER}\r\n\r\n",
    f"GET /concepts/search?q={MARKER} é HTTP/1.1\r\nHost: localhost\r\n\r\n",
    f"{HEAD}{MARKER}\r\n\r\n",
    f"{HEAD}Content-Length: {MARKER}\r\n\r\n",
    f"{HEAD}Transfer-Encoding: chunked\r\n\r\n{MARKER}\r\n",
    f'{HEAD}Content-Length: 999\r\n\r\n{{"text": "{MARKER}',
]


def requests():
    for path, documents in (
        ("/deidentify", DOCUMENTS),
        ("/concepts", CONCEPTS_DOCUMENTS),
        ("/codes", CODES_DOCUMENTS),
    ):
        for status, document in documents:
            yield status, "POST", path, JSON, json.dumps(document)
            yield 200, "POST", f"{path}/batch", JSON, json.dumps({"documents": [document]})
    for status, query in QUERIES:
        yield status, "GET", f"/concepts/search?q={query}", {}, None
        yield status, "GET", f"/concepts/lookup?id={query}", {}, None
    yield 200, "GET", f"/concepts/search?q={MARKER}", {}, None
    yield 404, "GET", f"/concepts/lookup?id={MARKER}", {}, None
    yield 404, "GET", f"/concepts/search/?q={MARKER}", {}, None
    yield 405, "POST", f"/concepts/search?q={MARKER}", JSON, "{}"
    for status, body in BODIES:
        yield status, "POST", "/deidentify", JSON, body
        yield status, "POST", "/deidentify/batch", JSON, iter([body])
    yield 413, "POST", "/deidentify/batch", JSON, json.dumps({"documents": [{"text": MARKER}] * 257})
    yield 422, "POST", "/deidentify/batch", JSON, json.dumps({"documents": MARKER})
    yield 422, "POST", "/deidentify/batch", JSON, json.dumps({"documents": [], MARKER: 1})
    yield 415, "POST", "/deidentify", {"content-type": MARKER}, MARKER
    yield 405, "GET", f"/deidentify?text={MARKER}", {}, None
    yield 404, "POST", f"/deidentify/?text={MARKER}", JSON, "{}"
    yield 404, "GET", f"/{MARKER}", {}, None
    yield 404, "GET", f"/docs/assets/{MARKER}", {}, None
    yield 404, "GET", f"/{MARKER}", {"connection": "upgrade", "upgrade": "websocket"}, None
    yield 200, "GET", f"/healthz?{MARKER}", {"user-agent": MARKER, "x-forwarded-for": MARKER}, None
    yield 403, "GET", "/models", {"host": MARKER}, None
    yield 403, "GET", "/models", {"origin": f"https://{MARKER}"}, None


def send_everything(server):
    for status, method, path, headers, body in requests():
        response = server.http.request(method, path, headers=headers, content=body)
        assert response.status_code == status, (path, body)
        yield f"{response.headers} {response.text}"
    for message in BROKEN_HTTP:
        with server.connect() as connection, connection.makefile("rb") as reply:
            connection.sendall(message.encode())
            connection.shutdown(1)
            yield reply.read().decode()


@pytest.mark.parametrize("separate", [False, True], ids=["in process", "separate service"])
def test_the_marker_never_comes_back(serve, faulty_command, separate):
    settings = {
        "log_level": "debug",
        "max_document_characters": 5000,
        "max_body_bytes": 100_000,
        "max_body_tokens": 20_000,
    }
    seen = []
    with ExitStack() as stack:
        if separate:
            service = stack.enter_context(serve(command=faulty_command, api_keys=KEY, **settings))
            relay = {
                "deidentify_url": service.url,
                "concepts_url": service.url,
                "coding_url": service.url,
                "service_api_key": KEY,
            }
            gateway = stack.enter_context(serve(**relay, **settings))
            refusal = service.http.get("/models", headers={"authorization": f"Bearer {MARKER}"})
            assert refusal.status_code == 401
            seen.append(refusal.text)
        else:
            gateway = service = stack.enter_context(serve(command=faulty_command, **settings))
        seen += send_everything(gateway)
        if separate:
            service.stop()
            for outage in (
                gateway.http.post("/deidentify", json={"text": MARKER}),
                gateway.http.get("/concepts/search", params={"q": MARKER}),
            ):
                assert outage.status_code == 503
                seen.append(outage.text)
        gateway.stop()

    seen += [gateway.log(), service.log()]
    assert not [text for text in seen if MARKER.lower() in text.lower() or KEY in text]
    assert re.search(r"RuntimeError at <string>:\d+ < .*; caused by KeyError", service.log())
    assert "POST /deidentify 500" in gateway.log()
    assert "GET /concepts/search 500" in gateway.log()


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("deidentify", f"CRASH {MARKER}".encode()),
        ("deidentify", f"PANIC {MARKER}".encode()),
        ("deidentify", f"{MARKER} é".encode("latin-1")),
        ("deidentify", b"Zqxmarker " * 99),
        ("concepts", f"CRASH {MARKER}".encode()),
    ],
    ids=["crash", "panic", "not UTF-8", "too large", "crash in concepts"],
)
def test_the_command_line_never_shows_the_marker(cli, faulty_command, tmp_path, name, note):
    (tmp_path / "notes").mkdir()
    path = tmp_path / "notes" / f"{MARKER}.txt"
    path.write_bytes(note)
    for arguments in [path], [path.parent, "--out", tmp_path / "out"]:
        run = cli(name, *arguments, command=faulty_command, max_document_characters=100)
        assert (run.returncode, run.stdout) == (1, b"")
        assert MARKER.encode() not in run.stderr
    assert not list((tmp_path / "out").iterdir())
