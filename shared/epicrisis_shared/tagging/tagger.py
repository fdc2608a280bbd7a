"""Finds typed spans in text of any length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import batched, chain

import numpy as np

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import Inputs, Runner, RunnerSettings
from epicrisis_shared.spans import Span
from epicrisis_shared.tagging.decoding import Floats, decode
from epicrisis_shared.tagging.encoding import Encoded, TextEncoder
from epicrisis_shared.tagging.screen import SCREEN, Screen
from epicrisis_shared.tagging.words import Ints

TRANSITIONS = "transitions.npy"
_SURELY_OUTSIDE = 50


@dataclass(frozen=True)
class Reading:
    spans: list[Span]
    ends: Ints
    """Where each of the text's units ends."""
    scores: Floats
    """For each unit, head and tag."""

    def chances(self) -> Floats:
        """For each unit and type, the probability that the unit lies in a span of that type."""
        odds = np.exp(self.scores - self.scores.max(axis=2, keepdims=True))
        chances = (odds[..., 1::2] + odds[..., 2::2]) / odds.sum(axis=2, keepdims=True)
        return np.hstack(np.unstack(chances, axis=1))


@dataclass(frozen=True)
class Tagging:
    """All that surrounds the network, so that torch and ONNX are run and scored by the same code."""

    encoder: TextEncoder
    run: Callable[[Sequence[Inputs]], Sequence[Floats]]
    transitions: Floats
    types: Sequence[str]
    recall_bias: float | Sequence[float]
    """Taken off the outside score, of all heads or of each: above zero, doubtful words are tagged."""
    screen: Screen | None = None

    def tag(self, text: str) -> list[Span]:
        return self.read(text).spans

    def read(self, text: str) -> Reading:
        encoded = self.encoder.encode(text)
        scores = self._screened(encoded, self.screen) if self.screen else self._score(encoded)
        scores = scores[encoded.heads].reshape(-1, len(self._heads), len(self.transitions))
        scores[..., 0] -= np.float32(self.recall_bias)
        found = (
            decode(encoded, scores[:, n], self.transitions, types) for n, types in enumerate(self._heads)
        )
        return Reading(sorted(chain.from_iterable(found)), encoded.ends, scores)

    @property
    def _heads(self) -> list[tuple[str, ...]]:
        """The types of each head. There is one for all, or one for each."""
        return list(batched(self.types, len(self.transitions) // 2, strict=True))

    def _screened(self, encoded: Encoded, screen: Screen) -> Floats:
        """The stretches are read end to end, since the network errs more on short windows."""
        read = screen.select(encoded)
        scores = np.zeros((len(encoded.ids), len(self.transitions)), np.float32)
        scores[read] = self._score(replace(encoded, ids=encoded.ids[read], cues=encoded.cues[read]))
        scores[~read, 0] = _SURELY_OUTSIDE
        return scores

    def _score(self, encoded: Encoded) -> Floats:
        windows = self.encoder.windows(len(encoded.ids))
        outputs = self.run([self.encoder.inputs(encoded, window.tokens) for window in windows])
        scores = np.empty((len(encoded.ids), len(self._heads) * len(self.transitions)), np.float32)
        for (tokens, kept), output in zip(windows, outputs, strict=True):
            shift = len(self.encoder.prefix) - tokens.start
            scores[kept] = output[kept.start + shift : kept.stop + shift]
        return scores


class Tagger:
    """A tagger bundle, ready to run from any number of threads."""

    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        runner = Runner(bundle, settings)
        self.device = runner.device
        screen = bundle.manifest.settings.get("screen")
        self._tagging = Tagging(
            TextEncoder.load(bundle),
            runner.run,
            np.load(bundle.file(TRANSITIONS)),
            bundle.manifest.labels,
            bundle.manifest.settings["recall_bias"],
            Screen.load(bundle.file(SCREEN), **screen) if screen else None,
        )

    def tag(self, text: str) -> list[Span]:
        """Sorted spans. Those of one head are disjoint."""
        return self._tagging.tag(text)

    def read(self, text: str) -> Reading:
        return self._tagging.read(text)
