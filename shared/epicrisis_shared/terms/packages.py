"""Data files of installed packages. Importing those packages would parse or unpickle at length."""

import bz2
import pickle
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path
from typing import Any, NoReturn

from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.files import fault


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("it refers to code")


def package_file(package: str, pattern: str) -> Path:
    try:
        found = [Path(file.locate()) for file in files(package) or () if file.match(pattern)]
    except PackageNotFoundError:
        found = []
    if not (found and found[0].is_file()):
        raise ConfigurationError(f"The package {package}, or its file {pattern}, is missing. Reinstall it.")
    return found[0]


def read_pickle(path: Path) -> Any:
    """Builds only strings, numbers and containers, so that the file cannot run code."""
    try:
        with bz2.open(path) as file:
            return _PlainUnpickler(file).load()
    except (pickle.UnpicklingError, OSError, EOFError) as error:
        raise fault(path, None, f"cannot be read as plain data ({error})") from None
