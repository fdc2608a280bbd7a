"""Reading users' data files. They may hold PHI, so an error gives a place and a cause."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path

from epicrisis_shared.errors import DataError

NOT_UTF8 = "not UTF-8; convert the file"


def fault(path: Path, line: int | None, cause: str) -> DataError:
    return DataError(f"{path}, line {line}: {cause}." if line else f"{path}: {cause}.")


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedIOBase]:
    """A file whose name ends in `.gz` is unpacked as it is read."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise fault(path, None, "not a gzip file, or a damaged one") from None
    except OSError as error:
        raise fault(path, None, f"cannot be read ({error.strerror})") from None


def stream_lines(path: Path) -> Iterator[str]:
    """Without a byte order mark. CRLF and CR end a line too, and come as LF."""
    with open_bytes(path) as file:
        # Bad bytes are let through the decoder, which works in blocks, so that their line can be told.
        text = TextIOWrapper(file, "utf-8-sig", "surrogateescape")  # type: ignore[type-var]
        for number, line in enumerate(text, 1):
            if not line.isascii():
                try:
                    line.encode()
                except UnicodeEncodeError:
                    raise fault(path, number, NOT_UTF8) from None
            yield line


@contextmanager
def cannot(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"Cannot {action}: {error.strerror}.") from None
