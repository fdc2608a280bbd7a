"""One contract for every way in: a pipeline and a client, each with the services in process or separate."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from epicrisis import Client, ConceptsRequest, DeidentifyRequest, Pipeline, Problem, errors
from epicrisis.api import ConceptsOptions, DeidentifyOptions, SearchOptions, TerminologyOptions
from epicrisis_shared.schemas.concepts import LookupRequest, SearchRequest

NOTE = "😀 Write to alice.hartley@example.org about the chest pain.\r\n"
HIDDEN = "😀 Write to [CONTACT] about the chest pain.\r\n"
FINDINGS = "😀 She has no seizures. Takes metformin for diabetes mellitus."
KEY = "service-key"


@pytest.fixture(scope="module")
def service(serve):
    with serve("--service", "deidentify", api_keys=KEY) as running:
        yield running


@pytest.fixture(scope="module")
def concepts_service(serve):
    with serve("--service", "concepts", api_keys=KEY) as running:
        yield running


@pytest.fixture(scope="module", params=["pipeline", "client", "relaying pipeline", "relaying gateway"])
def api(request, pipeline, server, service, concepts_service, serve):
    relay = {"deidentify_url": service.url, "concepts_url": concepts_service.url, "service_api_key": KEY}
    if request.param == "pipeline":
        yield pipeline
    elif request.param == "client":
        with Client(server.url) as client:
            yield client
    elif request.param == "relaying pipeline":
        with Pipeline(**relay) as relaying:
            yield relaying
    else:
        with serve(**relay) as gateway, Client(gateway.url) as client:
            yield client


def test_replies_are_identical(api, pipeline):
    reply = api.deidentify(NOTE, language="en", offsets="utf16")
    assert reply.text == HIDDEN
    assert [(entity.start, entity.end, entity.type) for entity in reply.entities] == [(12, 37, "CONTACT")]
    assert reply == pipeline.deidentify(NOTE, language="en", offsets="utf16")
    assert api.models() == pipeline.models()


@pytest.mark.parametrize("options", [{}, {"fast": True}, {"candidates": "both", "pagerank": True}])
def test_concepts_are_identical(api, pipeline, options):
    reply = api.concepts(FINDINGS, offsets="utf16", **options)
    assert (14, 22, "seizures", True) in [(c.start, c.end, c.text, c.negated) for c in reply.concepts]
    assert reply == pipeline.concepts(FINDINGS, offsets="utf16", **options)


@pytest.mark.parametrize("q", ["seiz", "Sjögren", "HP:0001250", "a & b=c+d #1 100%", " ", "😀" * 200])
def test_searches_are_identical(api, pipeline, q):
    for options in {"terminologies": None}, {"terminologies": ["hpo", "mesh"], "top_k": 3}:
        assert api.search_concepts(q, **options) == pipeline.search_concepts(q, **options)


def test_a_suggestion_can_be_looked_up(api, pipeline):
    [best] = api.search_concepts("Microcephaly", terminologies=["hpo"], top_k=1).concepts
    reply = api.lookup_concept(best.id, terminologies=["hpo"])
    assert [(each.id, each.name) for each in reply.concepts] == [("HP:0000252", "Microcephaly")]
    assert reply == pipeline.lookup_concept(best.id, terminologies=["hpo"])


def test_a_batch_of_concepts_has_a_reply_or_a_problem_for_each(api, pipeline):
    documents = [
        FINDINGS,
        {"text": FINDINGS, "terminologies": ["absent"]},
        ConceptsRequest(text=FINDINGS, terminologies=["drugs"]),
    ]
    phenotypes, unknown, drugs = api.concepts_batch(documents, terminologies=["hpo"])
    assert phenotypes == pipeline.concepts(FINDINGS, terminologies=["hpo"])
    assert unknown.status == 422
    assert drugs == pipeline.concepts(FINDINGS, terminologies=["drugs"])
    assert {concept.terminology for concept in drugs.concepts} == {"drugs"}


def test_a_batch_takes_texts_fields_and_requests(api, pipeline):
    documents = [NOTE, {"text": NOTE, "mode": "tag"}, None, "\ud800", DeidentifyRequest(text=NOTE)]
    masked, tagged, missing, broken, typed = api.deidentify_batch(iter(documents), mode="mask")
    assert masked == typed == pipeline.deidentify(NOTE, mode="mask")
    assert tagged.text == HIDDEN
    assert missing == Problem(
        type="urn:epicrisis:error:invalid-request",
        title="Invalid request",
        status=422,
        detail="text: Input should be a valid string.",
    )
    assert broken.status == 422
    assert api.deidentify_batch([]) == []


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda api: api.deidentify(NOTE, polcy="strict"), errors.InvalidRequestError),
        (lambda api: api.deidentify(NOTE, known_identifiers="Alice"), errors.InvalidRequestError),
        (lambda api: api.deidentify("\ud800"), errors.InvalidRequestError),
        (lambda api: api.deidentify(NOTE, language="fi"), errors.UnsupportedLanguageError),
        (lambda api: api.deidentify("{\\rtf1\\ansi Alice\\par}"), errors.UnsupportedFormatError),
        (lambda api: api.deidentify("a" * 1_000_001), errors.TooLargeError),
        (lambda api: api.deidentify_batch([NOTE] * 257), errors.TooLargeError),
        (lambda api: api.deidentify_batch(NOTE), errors.InvalidRequestError),
        (lambda api: api.concepts(NOTE, terminologies=["absent"]), errors.InvalidRequestError),
        (lambda api: api.concepts(NOTE, threshold=2), errors.InvalidRequestError),
        (lambda api: api.concepts("a" * 1_000_001), errors.TooLargeError),
        (lambda api: api.search_concepts(""), errors.InvalidRequestError),
        (lambda api: api.search_concepts("\ud800"), errors.InvalidRequestError),
        (lambda api: api.search_concepts("pain", terminologies=[]), errors.InvalidRequestError),
        (lambda api: api.search_concepts("pain", terminologies="hpo"), errors.InvalidRequestError),
        (lambda api: api.search_concepts("pain", terminologies=["hpo,mesh"]), errors.InvalidRequestError),
        (lambda api: api.lookup_concept("HP:absent"), errors.NotFoundError),
        (lambda api: api.lookup_concept("HP:0001250", terminologies=["drugs"]), errors.NotFoundError),
    ],
)
def test_errors_are_identical(api, pipeline, call, kind):
    with pytest.raises(kind) as expected:
        call(pipeline)
    with pytest.raises(kind) as raised:
        call(api)
    assert (raised.type, str(raised.value)) == (kind, str(expected.value))
    assert (raised.value.__cause__, raised.value.__context__) == (None, None)


@pytest.mark.parametrize(
    ("first", "options", "model"),
    [
        ("text", DeidentifyOptions, DeidentifyRequest),
        ("text", ConceptsOptions, ConceptsRequest),
        ("q", SearchOptions, SearchRequest),
        ("id", TerminologyOptions, LookupRequest),
    ],
)
def test_every_request_field_is_a_typed_option(first, options, model):
    assert {first, *options.__annotations__} == set(model.model_fields)


def test_a_client_is_told_of_a_body_past_the_limit(server):
    with Client(server.url) as client, pytest.raises(errors.TooLargeError, match="16,000,000 bytes"):
        client.deidentify_batch(["a" * 900_000] * 20)


def test_a_wrong_key_is_the_clients_fault_but_not_that_of_a_gateways_caller(service):
    with Client(service.url, api_key="wrong") as client, pytest.raises(errors.AuthenticationError):
        client.models()
    unavailable = pytest.raises(errors.UnavailableError, match="EPICRISIS_SERVICE_API_KEY")
    with Pipeline(deidentify_url=service.url) as relaying, unavailable:
        relaying.deidentify(NOTE)


def test_a_gateway_without_its_service_is_alive_but_not_ready(serve, dead_url):
    with serve(deidentify_url=dead_url, concepts_url=dead_url) as gateway:
        assert gateway.http.get("/healthz").status_code == 200
        response = gateway.http.get("/readyz")
    assert response.status_code == 503
    assert response.json()["detail"].startswith("The deidentify service did not answer (ConnectError")


def test_a_relay_lists_only_the_models_that_answer_it(server, service, pipeline):
    with Pipeline(deidentify_url=server.url, concepts_url=server.url) as relaying:
        assert relaying.models() == pipeline.models()
    misled = Pipeline(deidentify_url=service.url, concepts_url=service.url, service_api_key=KEY)
    with misled, pytest.raises(errors.UnavailableError, match="The concepts service does not run on"):
        misled.models()


def test_a_proxy_in_the_environment_is_not_used(server, dead_url, monkeypatch):
    for name in "http_proxy", "all_proxy":
        monkeypatch.setenv(name, dead_url)
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    with Client(server.url) as client, Pipeline(deidentify_url=server.url) as relaying:
        assert client.deidentify(NOTE).text == relaying.deidentify(NOTE).text == HIDDEN


@pytest.mark.parametrize("status", [200, 307, 502])
def test_a_foreign_reply_is_neither_followed_nor_quoted(status):
    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Echo) as echo, Client(f"http://127.0.0.1:{echo.server_port}") as client:
        threading.Thread(target=echo.handle_request, daemon=True).start()
        with pytest.raises(errors.UnavailableError) as raised:
            client.deidentify(NOTE)
    assert str(raised.value) == f"The server sent a reply, with status {status}, that is not from Epicrisis."
    assert raised.value.__context__ is None


@pytest.mark.parametrize("url", ["", "localhost:8000", "ftp://localhost", "http://localhost:port"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(errors.ConfigurationError, match="looks like http://host:port"):
        Client(url)


def test_a_bundle_goes_to_the_service_that_its_manifest_names(copy_bundle):
    with Pipeline(copy_bundle("site")) as site:
        assert site.deidentify(NOTE).model == "site"
    with pytest.raises(errors.ConfigurationError, match="for the task 'translate'"):
        Pipeline([copy_bundle("other", task="translate")])
    with pytest.raises(errors.ConfigurationError, match="takes one bundle"):
        Pipeline([copy_bundle("one"), copy_bundle("two")])


@pytest.mark.parametrize("task", ["concepts", "embedder", "terminology"])
def test_a_bad_bundle_for_concepts_is_refused_at_the_start(copy_bundle, task):
    manifest_alone = copy_bundle("empty", task=task, checksums={})
    with pytest.raises(errors.BundleError):
        Pipeline(manifest_alone)


def test_a_bundle_for_a_separate_service_is_not_ignored(copy_bundle, dead_url):
    with pytest.raises(errors.ConfigurationError, match="no service for that runs in this process"):
        Pipeline([copy_bundle("site")], deidentify_url=dead_url)


def test_keywords_win_over_the_environment(monkeypatch):
    monkeypatch.setenv("EPICRISIS_MAX_DOCUMENT_CHARACTERS", "3")
    monkeypatch.setenv("EPICRISIS_MAX_BATCH_DOCUMENTS", "2")
    monkeypatch.setenv("EPICRISIS_DEVICE", "")
    with Pipeline(max_document_characters=8) as small:
        within, past = small.deidentify_batch(["No pain.", "No pain.."])
        assert (within.text, past.status) == ("No pain.", 413)
        with pytest.raises(errors.TooLargeError, match="more than 2 documents"):
            small.deidentify_batch(["", "", ""])


@pytest.mark.parametrize(
    ("statement", "loaded"),
    [
        ("from epicrisis import Client", "httpx"),
        ("import epicrisis.cli", ""),
        ("from epicrisis import Pipeline; Pipeline().deidentify('')", "onnxruntime epicrisis_deid.service"),
        (
            "from epicrisis.cli import app; app(['deidentify'], standalone_mode=False)",
            "onnxruntime epicrisis_deid.service",
        ),
        (
            "from epicrisis.cli import app; app(['concepts'], standalone_mode=False)",
            "onnxruntime faiss epicrisis_concepts.service",
        ),
    ],
)
def test_only_what_is_used_is_imported(statement, loaded):
    heavy = ["fastapi", "httpx", "onnxruntime", "faiss", "torch", "transformers"]
    heavy += ["epicrisis_deid.service", "epicrisis_concepts.service"]
    program = f"import sys; {statement}; print(*[name for name in {heavy} if name in sys.modules])"
    output = subprocess.check_output([sys.executable, "-c", program], input="", text=True)
    assert output.splitlines()[-1] == loaded
