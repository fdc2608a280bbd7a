import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from epicrisis.settings import Settings
from epicrisis_shared.problems import STATUSES, to_problem

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def document(server):
    return server.http.get("/openapi.json").json()


def test_every_reference_resolves(document):
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert referred == set(document["components"]["schemas"])


def test_errors_are_described_as_problem_details(document):
    errors = dict(document["paths"]["/deidentify"]["post"]["responses"])
    del errors["200"]
    assert list(errors) == ["400", "403", "413", "415", "422", "500", "503"]
    for response in errors.values():
        [(media_type, content)] = response["content"].items()
        assert media_type == "application/problem+json"
        assert content["schema"] == {"$ref": "#/components/schemas/Problem"}


@pytest.mark.parametrize(
    "path",
    [
        "/deidentify",
        "/deidentify/batch",
        "/concepts",
        "/concepts/batch",
        "/concepts/mentions",
        "/codes",
        "/codes/batch",
        "/kgc/complete",
        "/kgc/score",
    ],
)
def test_every_example_is_answered(server, document, path):
    examples = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]["examples"]
    assert examples
    for example in examples.values():
        response = server.http.post(path, json=example["value"])
        assert response.status_code == 200
        assert not any(outcome["error"] for outcome in response.json().get("results", []))


@pytest.mark.parametrize("path", ["/concepts/search", "/concepts/lookup"])
def test_the_query_that_the_page_fills_in_finds_something(server, document, path):
    parameters = [each for each in document["paths"][path]["get"]["parameters"] if "examples" in each]
    query = {each["name"]: next(iter(each["examples"].values()))["value"] for each in parameters}
    assert server.http.get(path, params=query).json()["concepts"]


def test_the_page_names_no_other_host(server):
    assert not re.findall(r"(?:https?:)?//[\w.]+", server.http.get("/docs").text)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_renders_offline(server, tmp_path):
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--virtual-time-budget=10000",
        f"--user-data-dir={tmp_path}",
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    command = ["chromium", *flags, "--dump-dom", f"{server.url}/docs"]
    home = os.environ | {"HOME": str(tmp_path)}
    page = subprocess.run(command, env=home, capture_output=True, text=True, check=True, timeout=120).stdout
    assert re.findall(r'data-path="([^"]+)"', page) == [
        "/deidentify",
        "/deidentify/batch",
        "/concepts",
        "/concepts/batch",
        "/concepts/mentions",
        "/concepts/mentions/batch",
        "/concepts/search",
        "/concepts/lookup",
        "/codes",
        "/codes/batch",
        "/kgc/complete",
        "/kgc/score",
        "/kgc/entities",
        "/kgc/relations",
        "/models",
        "/healthz",
        "/readyz",
    ]


def test_the_manual_lists_every_setting_and_error():
    manual = (DOCS / "http.md").read_text(encoding="utf-8")
    assert set(re.findall(r"EPICRISIS_(\w+)", manual)) == {name.upper() for name in Settings.model_fields}
    kinds = [to_problem(kind()).type.rpartition(":")[2] for kind in STATUSES]
    assert [kind for kind in kinds if f"`{kind}`" not in manual] == []


@pytest.mark.parametrize("page", ["python-and-cli.md", "graphs.md", "../README.md"])
def test_the_manuals_python_example_runs(page):
    manual = (DOCS / page).read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example)


@pytest.mark.parametrize("page", ["concepts.md", "codes.md", "graphs.md", "../README.md"])
def test_the_manuals_first_reply_is_real(server, page):
    manual = (DOCS / page).read_text(encoding="utf-8")
    path, body, shown = re.search(
        r"curl -s localhost:8000(\S+).*?-d '(.*?)'.*?```json(.*?)```", manual, re.DOTALL
    ).groups()
    # Scores differ a little between processors.
    reply = server.http.post(path, json=json.loads(body)).text
    assert json.loads(reply, parse_float=lambda _: 0) == json.loads(shown, parse_float=lambda _: 0)
