"""Arrays, lists of lists and strings in a bundle, read through memory maps."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epicrisis_shared.bundle import Bundle


def map_array(bundle: Bundle, name: str) -> NDArray[Any]:
    # Slices of a plain array cost a tenth of those of a `memmap`.
    return np.asarray(np.load(bundle.file(f"{name}.npy"), mmap_mode="r"))


class Rows:
    """Rows of unequal length."""

    def __init__(self, bundle: Bundle, name: str) -> None:
        self.values, self.starts = map_array(bundle, name), map_array(bundle, f"{name}-starts")
        self._values, self._starts = self.values.data, self.starts.data

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> memoryview:
        return self._values[self._starts[row] : self._starts[row + 1]]

    def text(self, row: int) -> str:
        return str(self[row], "utf-8")


def save_rows(folder: Path, name: str, values: NDArray[Any], lengths: Sequence[int] | NDArray[Any]) -> None:
    np.save(folder / f"{name}.npy", values)
    np.save(folder / f"{name}-starts.npy", np.cumulative_sum(lengths, dtype=np.int64, include_initial=True))


def save_lists(folder: Path, name: str, rows: Sequence[Sequence[int]]) -> None:
    save_rows(folder, name, np.fromiter(chain.from_iterable(rows), np.int32), list(map(len, rows)))


def save_texts(folder: Path, name: str, texts: Sequence[str]) -> None:
    encoded = [text.encode() for text in texts]
    save_rows(folder, name, np.frombuffer(b"".join(encoded), np.uint8), list(map(len, encoded)))
