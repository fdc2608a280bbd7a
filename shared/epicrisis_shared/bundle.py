"""A model as a folder: a manifest and the files whose checksums it lists."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from epicrisis_shared.errors import BundleError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class DataCredit(BaseModel):
    name: str
    licence: str


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    task: str
    """The service that takes this bundle, such as `deidentify`."""
    name: str
    languages: list[str]
    labels: list[str]
    settings: dict[str, Any] = {}
    """What the task's code needs to run the model."""
    checksums: dict[str, str] = {}
    recipe: dict[str, Any] = {}
    seed: int | None = None
    training_data: list[DataCredit] = []
    scores: dict[str, Any] = {}


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Refuses a bundle that is damaged or of an unknown format."""
        bundle = cls(folder, _read_manifest(folder / MANIFEST))
        for name, expected in bundle.manifest.checksums.items():
            if not (folder / name).is_file():
                raise BundleError(f"The bundle {folder} is damaged: {name} is missing.")
            if _checksum(folder / name) != expected:
                raise BundleError(f"The bundle {folder} is damaged: {name} does not match its checksum.")
        return bundle

    def file(self, name: str) -> Path:
        """Only files that were checked can be used."""
        if name not in self.manifest.checksums:
            raise BundleError(f"The bundle {self.folder} is damaged: its manifest does not list {name}.")
        return self.folder / name


def check_replaceable(folder: Path) -> None:
    """Writing a bundle replaces its folder, so the folder may hold nothing but an earlier bundle."""
    if not folder.exists():
        return
    own = {MANIFEST, *_read_manifest(folder / MANIFEST).checksums} if (folder / MANIFEST).exists() else set()
    if not folder.is_dir() or any(path.name not in own for path in folder.iterdir()):
        raise BundleError(f"{folder} holds files that are not part of a bundle. Choose another folder.")


@contextmanager
def write_bundle(folder: Path, manifest: Manifest) -> Iterator[Bundle]:
    """Yields a draft to put files in. It takes the place of `folder` only if the block succeeds."""
    check_replaceable(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    draft = Bundle(staging / "new", manifest)
    try:
        draft.folder.mkdir()
        yield draft
        seal(draft)
        check_replaceable(folder)  # Files may have been put there meanwhile.
        if folder.exists():
            folder.rename(staging / "old")
        draft.folder.rename(folder)
    finally:
        shutil.rmtree(staging)


def seal(draft: Bundle) -> None:
    """Records the draft's files in its manifest, after which it can be run."""
    files = sorted(path for path in draft.folder.iterdir() if path.name != MANIFEST)
    draft.manifest.checksums = {path.name: _checksum(path) for path in files}
    (draft.folder / MANIFEST).write_text(draft.manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields["format_version"]) != FORMAT_VERSION:
            raise BundleError(f"{path} has format version {version}; this release reads {FORMAT_VERSION}.")
        return Manifest.model_validate(fields)
    except OSError as error:
        raise BundleError(f"{path.parent} is not a bundle: {MANIFEST}: {error.strerror}.") from None
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise BundleError(f"{path} is damaged: {error!r}") from None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
