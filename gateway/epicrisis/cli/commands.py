"""The commands that serve and run the services."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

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
Offsets = Annotated[Literal["codepoints", "utf16"], Option(help="What the offsets in --json count.")]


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
    run(create_app(connect(settings, models or [], only=service), ROUTES, settings), settings)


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
    from epicrisis.services import connect
    from epicrisis.settings import Settings

    options: dict[str, Any] = {
        "mode": mode,
        "policy": policy,
        "patient_id": patient_id,
        "known_identifiers": known_identifiers or [],
        "allow": allow or [],
        "language": language,
        "offsets": offsets,
    }
    settings = Settings.load(device=device)
    dispatcher = connect(settings, models or [])

    def answer(text: str) -> str:
        reply = dispatcher.answer(DEIDENTIFY, {"text": text, **options})
        return reply.model_dump_json() + "\n" if as_json else reply.text

    run(Task(answer, ".json" if as_json else ".txt", settings), source, out, table)
