"""A network that reads a note of any length window by window.

For a window and each label, the graph gives the log of the window's weight, a logit, and the few tokens that
count most with their shares. The note's logit is the weighted mean of its windows'. For attention, that
is exactly one softmax over the whole note.
"""

from collections.abc import Iterator
from itertools import batched

import numpy as np
from scipy.special import expit, log_expit

from epicrisis_coding.classifiers.classification import Classification, Clue
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.runner import Inputs, Runner, RunnerSettings
from epicrisis_shared.tagging.encoding import Encoded, TextEncoder

_WINDOWS_AT_ONCE = 32
_CLUES = 8


class WindowedModel:
    def __init__(self, bundle: Bundle, settings: RunnerSettings) -> None:
        self._encoder, self._runner = TextEncoder.load(bundle), Runner(bundle, settings)
        self._outputs: int = bundle.manifest.settings["outputs"]
        self.device = self._runner.device

    def classify(self, text: str) -> Classification:
        encoded = self._encoder.encode(text)
        if not len(encoded.heads):
            return Classification(np.zeros(self._outputs, np.float32), lambda label: ())
        # Only totals and the best clues so far are kept, so memory does not grow with windows times labels.
        total, logits = np.full(self._outputs, -np.inf), np.zeros(self._outputs)
        strengths, tokens = np.empty((0, self._outputs)), np.empty((0, self._outputs))
        for some in batched(cut_windows(self._encoder, encoded), _WINDOWS_AT_ONCE, strict=False):
            offsets, windows = zip(*some, strict=True)
            outputs = np.stack(self._runner.run(windows))
            weights, own = outputs[:, 0], outputs[:, 1]
            before, total = total, np.logaddexp(total, np.logaddexp.reduce(weights))
            logits = logits * np.exp(before - total) + (own * np.exp(weights - total)).sum(axis=0)

            shares, places = np.split(outputs[:, 2:], 2, axis=1)
            with np.errstate(divide="ignore"):
                strengths = np.vstack([strengths, *(np.log(shares) + (weights + log_expit(own))[:, None])])
            tokens = np.vstack([tokens, *(places + np.reshape(offsets, (-1, 1, 1)))])
            best = np.argsort(-strengths, axis=0)[:_CLUES]
            strengths, tokens = (np.take_along_axis(each, best, 0) for each in (strengths, tokens))

        def clues(label: int) -> list[Clue]:
            words = (encoded.heads.searchsorted(tokens[:, label].astype(np.int64), "right") - 1).clip(0)
            parts = np.exp(strengths[:, label] - total[label]), encoded.starts[words], encoded.ends[words]
            found = map(Clue, *(part.tolist() for part in parts), strict=True)
            return [clue for clue in found if any(map(str.isalnum, text[clue.start : clue.end]))]

        return Classification(expit(logits).astype(np.float32), clues)


def cut_windows(encoder: TextEncoder, encoded: Encoded) -> Iterator[tuple[int, Inputs]]:
    """Each with what turns a place in it into one in the note. A token is `kept` in exactly one window."""
    for tokens, kept in encoder.windows(len(encoded.ids)):
        ids, offset = encoder.inputs(encoded, tokens)["input_ids"], tokens.start - len(encoder.prefix)
        marks = np.zeros_like(ids)
        marks[kept.start - offset : kept.stop - offset] = 1
        yield offset, {"input_ids": ids, "kept": marks}
