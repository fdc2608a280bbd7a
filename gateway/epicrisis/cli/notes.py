"""Runs a task over a file, standard input or a folder. File names hold identifiers, so no message has one."""

import csv
import os
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, Self

from pydantic import BaseModel

from epicrisis.services import connect
from epicrisis.settings import Settings
from epicrisis_shared.errors import ConfigurationError, DataError, EpicrisisError
from epicrisis_shared.files import cannot
from epicrisis_shared.service import Route, too_large

_MOST_BYTES_A_CHARACTER = 4
_FILES_QUEUED = 1024


@dataclass(frozen=True)
class Task:
    answer: Callable[[str], str]
    suffix: str
    """Of the files written for a folder."""
    settings: Settings

    @classmethod
    def of[Reply: BaseModel](
        cls,
        route: Route[Reply],
        options: Mapping[str, object],
        models: Sequence[Path],
        device: str | None,
        as_text: Callable[[Reply], str] | None = None,
    ) -> Self:
        """Writes the route's reply as JSON, or `as_text`. An option that is None keeps its default."""
        settings = Settings.load(device=device)
        dispatcher = connect(settings, models, only=route.service)
        given = {name: value for name, value in options.items() if value is not None}

        def answer(text: str) -> str:
            reply = dispatcher.answer(route, {"text": text, **given})
            return as_text(reply) if as_text else reply.model_dump_json() + "\n"

        return cls(answer, ".txt" if as_text else ".json", settings)

    def process(self, note: BinaryIO) -> bytes:
        """Bytes in and out, so that line ends and a byte order mark stay as they are."""
        limit = self.settings.max_document_characters
        data = note.read(limit * _MOST_BYTES_A_CHARACTER + 1)
        if len(data) > limit * _MOST_BYTES_A_CHARACTER:
            raise too_large("document", limit, "characters")
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError as error:
            raise DataError(f"The note is not UTF-8: see byte {error.start:,}. Convert it first.") from None
        return self.answer(text).encode("utf-8")


def run(task: Task, source: str, out: Path | None, table: Path | None) -> None:
    with cannot("read the input"):
        is_folder = source != "-" and Path(source).is_dir()
    if is_folder:
        if out is None:
            raise ConfigurationError("A folder of notes needs --out, a new folder for the results.")
        out = out.resolve()
        _run_folder(task, Path(source).resolve(), out, table or Path(f"{out}.ids.csv"))
    elif table:
        raise ConfigurationError("--table is only for a folder of notes.")
    else:
        _run_note(task, source, out)


def _run_note(task: Task, source: str, out: Path | None) -> None:
    with (
        cannot("read the input"),
        nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as note,
    ):
        if out and out.is_file() and os.path.samestat(out.stat(), os.fstat(note.fileno())):
            raise ConfigurationError("--out is the input itself, which is never overwritten.")
        result = task.process(note)
    if out:
        with cannot("write the output"):
            out.write_bytes(result)
    else:
        sys.stdout.buffer.write(result)
        sys.stdout.buffer.flush()


def _run_folder(task: Task, folder: Path, out: Path, table: Path) -> None:
    with cannot("list the input folder"):
        files = _list_files(folder)
    notes = [path for path in files if path.suffix.lower() == ".txt"]
    if not notes:
        raise DataError("The folder holds no .txt notes.")
    task.answer("")  # A wrong option is told once, not for every note.
    _prepare_output(folder, out, table)

    failures = 0
    owner_only = partial(os.open, mode=0o600)
    with (
        cannot("write the table of ids"),
        open(
            table, "x", buffering=1, encoding="utf-8", errors="surrogateescape", newline="", opener=owner_only
        ) as file,
        ThreadPoolExecutor(task.settings.threads) as pool,
    ):
        rows = csv.writer(file)
        rows.writerow(["id", "source", "error"])
        for first in range(0, len(notes), _FILES_QUEUED):
            queued = notes[first : first + _FILES_QUEUED]
            for path, (new_id, error) in zip(
                queued, pool.map(partial(_convert, task, out), queued), strict=True
            ):
                rows.writerow([new_id, path.relative_to(folder), error])
                if error:
                    failures += 1
                    print(f"Failed {new_id}: {error}", file=sys.stderr)
    print(
        f"{len(notes) - failures} written, {failures} failed, {len(files) - len(notes)} skipped as not .txt. "
        f"{table} gives the file behind each id: keep it as private as the notes.",
        file=sys.stderr,
    )
    if failures:
        sys.exit(1)


def _list_files(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error  # By default an unreadable folder is passed over in silence.

    return sorted(
        Path(parent, name) for parent, _, names in os.walk(folder, onerror=refuse) for name in names
    )


def _prepare_output(folder: Path, out: Path, table: Path) -> None:
    with cannot("make the output folder"):
        if out.is_relative_to(folder):
            raise ConfigurationError("--out must lie outside the input folder.")
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise ConfigurationError("--out must be a new or empty folder.")
        if table.resolve().is_relative_to(out):
            raise ConfigurationError("--table must lie outside the output folder, since it holds file names.")
        if table.exists():
            raise ConfigurationError(f"{table} exists already. Move it, or choose another with --table.")
        out.mkdir(parents=True, exist_ok=True)


def _convert(task: Task, out: Path, path: Path) -> tuple[str, str]:
    """The note's new id, and why it failed if it did."""
    new_id = uuid.uuid4().hex
    target = out / f"{new_id}{task.suffix}"
    try:
        with cannot("read the note"), path.open("rb") as note:
            result = task.process(note)
        with cannot("write the result"):
            target.write_bytes(result)
    except EpicrisisError as error:
        target.unlink(missing_ok=True)
        return new_id, str(error)
    return new_id, ""
