"""Fits the ranker's two networks."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from epicrisis_coding.candidates import Candidate, Features
from epicrisis_coding.findings import choose_findings
from epicrisis_coding.ranker import NETWORKS, Network, gather_codes, tabulate
from epicrisis_training.systems.lessons import Lesson

# Their mean is steadier than any one of them, and is still one layer.
_MEMBERS = 3
_ROWS_SEEN, _MOST_EPOCHS = 2_000_000, 12


def train_ranker(
    examples: Sequence[tuple[Lesson, list[Candidate]]],
    is_right: Callable[[Lesson, Candidate], bool],
    hidden: int,
    seed: int,
    folder: Path,
) -> None:
    rows = [(each.features, is_right(lesson, each)) for lesson, candidates in examples for each in candidates]
    first = fit_network(rows, hidden, seed)
    rows = []
    for lesson, candidates in examples:
        first.rate(candidates)
        codes = gather_codes(candidates, choose_findings(candidates, lesson.reading))
        rows += [(ranked.features, code in lesson.codes) for code, ranked in codes.items()]
    for network, name in zip((first, fit_network(rows, hidden, seed)), NETWORKS, strict=True):
        network.save(folder / name)


def fit_network(rows: Sequence[tuple[Features, bool]], hidden: int, seed: int) -> Network:
    features, targets = zip(*rows, strict=True)
    names = sorted(set().union(*features))
    table = tabulate(features, names)
    # A floor under the spread keeps rare features from being blown up and learned by heart.
    centre, spread = table.mean(axis=0), table.std(axis=0).clip(0.25)
    table = (table - centre) / spread
    layers, outputs, bias = [], [], 0
    for member in range(_MEMBERS):
        epochs = min(_MOST_EPOCHS, max(2, _ROWS_SEEN // len(rows)))
        model = MLPClassifier(
            [hidden], alpha=0.03, batch_size=256, max_iter=epochs, random_state=seed + member
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(table, targets)
        weights = model.coefs_[0] / spread[:, None]
        layers.append(np.vstack([weights, model.intercepts_[0] - centre @ weights]))
        outputs.append(model.coefs_[1][:, 0])
        bias += model.intercepts_[1]
    return Network(
        names, np.hstack(layers, dtype=np.float32), np.hstack([*outputs, bias], dtype=np.float32) / _MEMBERS
    )
