"""Turns phrases into unit vectors."""

import hashlib
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import GRAPHS, WEIGHTS, Inputs, Runner, RunnerSettings
from epicrisis_shared.search.vectors import Vectors

TOKENIZER = "tokenizer.json"
FILES = (TOKENIZER, WEIGHTS, *GRAPHS.values())


class Embedder:
    """Runs from an embedder's bundle, or from any other that holds a copy of its `FILES` and settings."""

    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        self.bundle = bundle
        self._tokenizer = Tokenizer.from_file(str(bundle.file(TOKENIZER)))
        self._runner = Runner(bundle, settings)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        vectors = np.array(self._runner.run(tokenize(self._tokenizer, phrases)), np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))


def tokenize(tokenizer: Tokenizer, phrases: Sequence[str]) -> list[Inputs]:
    return [{"input_ids": np.array(each.ids or [0])} for each in tokenizer.encode_batch_fast(phrases)]


def fingerprint(bundle: Bundle) -> str:
    """Equal for bundles that hold the same embedder."""
    checksums = [bundle.manifest.checksums[bundle.file(name).name] for name in FILES]
    return hashlib.sha256("".join(checksums).encode()).hexdigest()[:16]
