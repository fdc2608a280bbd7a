import csv
import json
import stat
import sys

import pytest

NOTE = "\ufeffWrite to alice.hartley@example.org today.\r\n\r\nPain 3/10 – stable.\r".encode()
HIDDEN = NOTE.replace(b"alice.hartley@example.org", b"[CONTACT]")


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    (folder / "ward").mkdir(parents=True)
    (folder / "Hartley.txt").write_bytes(NOTE)
    (folder / "ward" / "Okafor.TXT").write_bytes(b"No pain.")
    (folder / "scan.pdf").write_bytes(b"%PDF")
    return folder


def error_of(run):
    assert (run.returncode, run.stdout) == (1, b"")
    return run.stderr.decode().strip()


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return {row["source"]: row for row in csv.DictReader(file)}


def test_bytes_outside_the_spans_are_unchanged(cli, notes, tmp_path):
    assert cli("deidentify", stdin=NOTE).stdout == HIDDEN
    assert cli("deidentify", notes / "Hartley.txt", "--out", tmp_path / "out.txt").returncode == 0
    assert (tmp_path / "out.txt").read_bytes() == HIDDEN


def test_every_option_reaches_the_service(cli):
    from epicrisis import Pipeline

    text = "😀 A 54-year-old man, band tulip, was moved to Mercy Hospital on 03/14/2024."
    flags = "--json --mode surrogate --policy safe_harbor --language en --offsets utf16 --patient-id p1"
    terms = ["--known-identifier", "tulip", "--allow", "Mercy Hospital"]
    secret = "a secret that is long enough for the test"
    run = cli("deidentify", "-", *flags.split(), *terms, stdin=text.encode(), surrogate_secret=secret)
    with Pipeline(surrogate_secret=secret) as pipeline:
        expected = pipeline.deidentify(
            text,
            mode="surrogate",
            policy="safe_harbor",
            language="en",
            offsets="utf16",
            patient_id="p1",
            known_identifiers=["tulip"],
            allow=["Mercy Hospital"],
        )
    assert json.loads(run.stdout) == expected.model_dump()


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--fast --threshold 1 --no-pagerank", {"fast": True, "threshold": 1, "pagerank": False}),
        (
            "--terminology hpo --terminology drugs --candidates both --pagerank "
            "--language es --offsets utf16",
            {
                "terminologies": ["hpo", "drugs"],
                "candidates": "both",
                "pagerank": True,
                "language": "es",
                "offsets": "utf16",
            },
        ),
    ],
)
def test_concepts_are_written_as_http_gives_them(cli, server, flags, options):
    text = "😀 No seizures.\r\nTakes metformin for diabetis mellitus."
    expected = server.http.post("/concepts", json={"text": text, **options})
    assert expected.json()["concepts"]
    assert cli("concepts", *flags.split(), stdin=text.encode()).stdout == expected.content + b"\n"


def test_a_folder_of_notes_gets_concepts_from_a_separate_service(cli, server, notes, tmp_path):
    # No GPU is needed and no cache is made, since the service runs elsewhere.
    settings = {"concepts_url": server.url, "device": "cuda", "cache_dir": tmp_path / "cache"}
    assert cli("concepts", notes, "--out", tmp_path / "out", **settings).returncode == 0
    result = tmp_path / "out" / f"{read_table(tmp_path / 'out.ids.csv')['ward/Okafor.TXT']['id']}.json"
    assert json.loads(result.read_bytes()) == server.http.post("/concepts", json={"text": "No pain."}).json()
    assert not (tmp_path / "cache").exists()


def test_a_command_refuses_the_bundle_of_another_service(cli, copy_bundle):
    refusal = error_of(cli("concepts", "--model", copy_bundle("site")))
    assert refusal.endswith("It takes: concepts, mentions, embedder, terminology.")


def test_bad_input_gets_a_clear_error(cli, tmp_path):
    assert error_of(cli("deidentify", stdin="Núria".encode("latin-1"))) == (
        "Error: The note is not UTF-8: see byte 1. Convert it first."
    )
    assert error_of(cli("deidentify", tmp_path / "absent.txt")) == (
        "Error: Cannot read the input: No such file or directory."
    )
    assert "more than 10 characters" in error_of(
        cli("deidentify", stdin=b"a" * 11, max_document_characters=10)
    )


def test_the_input_is_never_overwritten(cli, notes, tmp_path):
    note, link = notes / "Hartley.txt", tmp_path / "link"
    link.hardlink_to(note)
    assert "never overwritten" in error_of(cli("deidentify", note, "--out", link))
    with note.open("rb") as redirected:
        assert "never overwritten" in error_of(cli("deidentify", "--out", note, stdin=redirected))
    assert note.read_bytes() == NOTE


def test_a_folder_gets_new_ids_and_a_private_table(cli, notes, tmp_path):
    run = cli("deidentify", notes, "--out", tmp_path / "out")
    assert run.returncode == 0
    assert run.stderr.startswith(b"2 written, 0 failed, 1 skipped as not .txt.")
    table = read_table(tmp_path / "out.ids.csv")
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == {
        f"{table['Hartley.txt']['id']}.txt": HIDDEN,
        f"{table['ward/Okafor.TXT']['id']}.txt": b"No pain.",
    }
    assert stat.S_IMODE((tmp_path / "out.ids.csv").stat().st_mode) == 0o600


def test_a_failed_file_is_listed_and_the_rest_are_written(cli, notes, tmp_path):
    (notes / "Ferrer.txt").write_bytes("Núria".encode("latin-1"))
    run = cli("deidentify", notes, "--json", "--out", tmp_path / "out", "--table", tmp_path / "ids")
    failed = read_table(tmp_path / "ids")["Ferrer.txt"]
    assert failed["error"] == "The note is not UTF-8: see byte 1. Convert it first."
    assert error_of(run).splitlines()[0] == f"Failed {failed['id']}: {failed['error']}"
    texts = {json.loads(path.read_bytes())["text"] for path in (tmp_path / "out").glob("*.json")}
    assert texts == {HIDDEN.decode(), "No pain."}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "needs --out"),
        ("--out notes/out", "outside the input folder"),
        ("--out .", "new or empty folder"),
        ("--out out --table out/ids.csv", "outside the output folder"),
        ("--out out --table notes/Hartley.txt", "exists already"),
        ("--out out --language fi", "language"),
    ],
)
def test_a_refused_folder_run_writes_nothing(cli, notes, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.rglob("*"))
    assert message in error_of(cli("deidentify", "notes", *flags.split()))
    assert set(tmp_path.rglob("*")) == before


def test_serve_takes_a_bundle(serve, copy_bundle):
    with serve("--service", "deidentify", "--model", copy_bundle("site")) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert [model["name"] for model in server.http.get("/models").json()["models"]] == ["site"]
        assert server.http.post("/concepts", json={"text": ""}).status_code == 404


def test_serve_loads_every_service_before_it_listens(cli):
    program = "import sys; sys.modules['epicrisis_concepts.service'] = None; import epicrisis.__main__"
    run = cli("serve", "--port", "0", command=(sys.executable, "-c", program))
    assert "ModuleNotFoundError" in error_of(run)


def test_serve_refuses_to_start(cli, copy_bundle):
    def refusal(*flags, **settings):
        return error_of(cli("serve", "--port", "0", *flags, **settings))

    assert "without API keys" in refusal("--host", "0.0.0.0")
    assert "The services are: deidentify, concepts, coding, kgc." in refusal("--service", "translate")
    assert "format version 99" in refusal("--model", copy_bundle("future", format_version=99))
    assert "EPICRISIS_DEVICE" in refusal(device="tpu")
