"""Finds typed spans in text of any length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import Inputs, Runner, RunnerSettings
from epicrisis_shared.spans import Span
from epicrisis_shared.tagging.decoding import Floats, decode
from epicrisis_shared.tagging.encoding import TextEncoder

TRANSITIONS = "transitions.npy"


@dataclass(frozen=True)
class Tagging:
    """All that surrounds the network, so that torch and ONNX are run and scored by the same code."""

    encoder: TextEncoder
    run: Callable[[Sequence[Inputs]], Sequence[Floats]]
    transitions: Floats
    types: Sequence[str]
    recall_bias: float
    """Taken off the outside score: above zero, doubtful words are tagged."""

    def tag(self, text: str) -> list[Span]:
        encoded = self.encoder.encode(text)
        windows = self.encoder.windows(len(encoded.ids))
        outputs = self.run([self.encoder.inputs(encoded, window.tokens) for window in windows])
        scores = np.empty((len(encoded.ids), len(self.transitions)), np.float32)
        for (tokens, kept), output in zip(windows, outputs, strict=True):
            shift = len(self.encoder.prefix) - tokens.start
            scores[kept] = output[kept.start + shift : kept.stop + shift]
        scores[:, 0] -= self.recall_bias
        return decode(encoded, scores[encoded.heads], self.transitions, self.types)


class Tagger:
    """A tagger bundle, ready to run from any number of threads."""

    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        runner = Runner(bundle, settings)
        self.device = runner.device
        self._tagging = Tagging(
            TextEncoder.load(bundle),
            runner.run,
            np.load(bundle.file(TRANSITIONS)),
            bundle.manifest.labels,
            bundle.manifest.settings["recall_bias"],
        )

    def tag(self, text: str) -> list[Span]:
        """Sorted, disjoint spans."""
        return self._tagging.tag(text)
