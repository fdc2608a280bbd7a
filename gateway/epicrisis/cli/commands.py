"""The commands that serve and run the services."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from epicrisis_shared.schemas.codes import ICD_10_CM, Setting
from epicrisis_shared.schemas.concepts import Candidates
from epicrisis_shared.schemas.deidentify import Mode, Policy

Models = Annotated[
    list[Path] | None,
    Option("--model", metavar="DIR", help="A bundle for the service that its manifest names. Repeatable."),
]
Device = Annotated[str | None, Option(metavar="auto|cpu|cuda", help="Where models run. Default: auto.")]
Source = Annotated[
    str, Argument(metavar="[FILE|FOLDER|-]", help="A UTF-8 note, a folder of .txt notes, or standard input.")
]
Out = Annotated[
    Path | None, Option(help="The file to write; for a folder, a new folder. Default: standard output.")
]
Table = Annotated[
    Path | None,
    Option(help="For a folder: where the table from new ids to files goes. Default: OUT.ids.csv."),
]
Language = Annotated[str | None, Option(help="An ISO 639-1 code such as en. It need not be given.")]
Offsets = Annotated[Literal["codepoints", "utf16"], Option(help="What the offsets in a JSON reply count.")]


def serve(
    host: Annotated[str | None, Option(help="Default: 127.0.0.1. Off loopback it needs API keys.")] = None,
    port: Annotated[int | None, Option(help="Default: 8000.")] = None,
    models: Models = None,
    service: Annotated[str | None, Option(metavar="NAME", help="Serve this service alone.")] = None,
    device: Device = None,
) -> None:
    """Serve the HTTP API."""
    from epicrisis.routes import ROUTES
    from epicrisis.services import connect
    from epicrisis.settings import Settings
    from epicrisis_shared.web.app import create_app
    from epicrisis_shared.web.server import run

    settings = Settings.load(host=host, port=port, device=device)
    load = partial(connect, settings, models or [], only=service, relay=service is None, lazy=False)
    run(lambda: create_app(load(), ROUTES, settings), settings)


def deidentify(
    source: Source = "-",
    *,
    out: Out = None,
    table: Table = None,
    as_json: Annotated[bool, Option("--json", help="Write the whole reply, not only its text.")] = False,
    mode: Annotated[Mode, Option(help="What takes an identifier's place.")] = "tag",
    policy: Annotated[Policy, Option(help="Which identifiers are hidden.")] = "strict",
    patient_id: Annotated[str | None, Option(help="Keeps stand-ins and shifted dates stable.")] = None,
    known_identifiers: Annotated[
        list[str] | None, Option("--known-identifier", help="A name or number to hide. Repeatable.")
    ] = None,
    allow: Annotated[list[str] | None, Option(help="A term of your site to keep. Repeatable.")] = None,
    language: Language = None,
    offsets: Offsets = "codepoints",
    models: Models = None,
    device: Device = None,
) -> None:
    """Hide the identifiers in a note, or in a folder of notes."""
    from epicrisis.cli.notes import Task, run
    from epicrisis.routes import DEIDENTIFY

    options = {
        "mode": mode,
        "policy": policy,
        "patient_id": patient_id,
        "known_identifiers": known_identifiers,
        "allow": allow,
        "language": language,
        "offsets": offsets,
    }
    task = Task.of(DEIDENTIFY, options, models or [], device, None if as_json else lambda reply: reply.text)
    run(task, source, out, table)


def concepts(
    source: Source = "-",
    *,
    out: Out = None,
    table: Table = None,
    terminologies: Annotated[
        list[str] | None,
        Option("--terminology", metavar="NAME", help="A terminology to use. Repeatable. Default: all."),
    ] = None,
    threshold: Annotated[float | None, Option(help="The lowest score to return, from 0 to 1.")] = None,
    fast: Annotated[bool, Option("--fast", help="Run without the tagger: faster, and finds less.")] = False,
    candidates: Annotated[Candidates, Option(help="Which phrases are matched inexactly.")] = "auto",
    pagerank: Annotated[
        bool | None, Option(help="Settle ambiguous mentions by what else the note mentions.")
    ] = None,
    language: Language = None,
    offsets: Offsets = "codepoints",
    models: Models = None,
    device: Device = None,
) -> None:
    """Find the concepts in a note, or in a folder of notes, and write them as JSON."""
    from epicrisis.cli.notes import Task, run
    from epicrisis.routes import CONCEPTS

    options = {
        "terminologies": terminologies,
        "threshold": threshold,
        "fast": fast,
        "candidates": candidates,
        "pagerank": pagerank,
        "language": language,
        "offsets": offsets,
    }
    run(Task.of(CONCEPTS, options, models or [], device), source, out, table)


def codes(
    source: Source = "-",
    *,
    out: Out = None,
    table: Table = None,
    system: Annotated[
        str, Option(help="icd-10-cm, icd-o-3, or the name of a coder given with --model.")
    ] = ICD_10_CM,
    setting: Annotated[
        Setting, Option(help="Uncertain diagnoses are assigned only for inpatient.")
    ] = "outpatient",
    top_k: Annotated[
        int | None, Option(help="The most codes to return. Default: 20, and any other assigned.")
    ] = None,
    language: Language = None,
    offsets: Offsets = "codepoints",
    models: Models = None,
    device: Device = None,
) -> None:
    """Rank the codes of a note, or of a folder of notes, and write them as JSON."""
    from epicrisis.cli.notes import Task, run
    from epicrisis.routes import CODES

    options = {"system": system, "setting": setting, "top_k": top_k, "language": language, "offsets": offsets}
    run(Task.of(CODES, options, models or [], device), source, out, table)
