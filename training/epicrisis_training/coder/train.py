"""From a recipe and coded notes to a bundle."""

import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.classifiers.classifier import CODES, TASK
from epicrisis_shared.bundle import Bundle, DataCredit, Manifest, check_replaceable, seal, write_bundle
from epicrisis_shared.runner import RunnerSettings
from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.notes import CodedNote
from epicrisis_training.coder.recipe import Recipe
from epicrisis_training.coder.scoring import fit_threshold, rank, score_rankings
from epicrisis_training.coder.titles import CodeTable

# By name, since the linear kind is trained without importing torch.
_CODERS = {
    "linear": "linear:LinearCoder",
    "transformer": "transformer:TransformerCoder",
    "clstm": "lstm:LstmCoder",
    "slstm": "lstm:LstmCoder",
    "x-transformer": "clustered:ClusteredCoder",
    "ensemble": "ensemble:EnsembleCoder",
}


class Coder(Protocol):
    """A kind of model, as training sees it."""

    def __init__(self, recipe: Recipe, dataset: Dataset) -> None: ...

    def fit(self, checkpoint: Path) -> None:
        """`checkpoint` is a folder for what an interrupted run would need. It may not exist yet."""

    def export(self, draft: Bundle) -> None:
        """Writes the model's files, and adds to the manifest's settings what serving needs."""


def train_coder(recipe: Recipe, dataset: Dataset, out: Path) -> Manifest:
    """Goes on from the checkpoint beside `out`, if an earlier run left one."""
    check_replaceable(out)
    if recipe.model == "clstm" and not dataset.table.titles:
        recipe = recipe.model_copy(update={"model": "slstm"})
    out = out.resolve()
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    coder: Coder = resolve_name(f"{__package__}.{_CODERS[recipe.model]}")(recipe, dataset)
    coder.fit(checkpoint)
    manifest = Manifest(
        task=TASK,
        name=recipe.name or out.name,
        languages=recipe.languages or dataset.languages(),
        labels=dataset.labels,
        settings={"model": recipe.model, "threshold": 0.5},
        recipe=recipe.record(),
        seed=recipe.seed,
        training_data=list(dataset.credits),
    )
    with write_bundle(out, manifest) as draft:
        (draft.folder / CODES).write_text(json.dumps(asdict(dataset.table)), encoding="utf-8")
        coder.export(draft)
        if dataset.dev:
            seal(draft)
            _tune(draft, dataset.dev)
    shutil.rmtree(checkpoint, ignore_errors=True)
    return manifest


def train_linear(
    notes: Iterable[tuple[str, Sequence[str]]],
    out: Path,
    *,
    name: str | None = None,
    languages: Sequence[str] = (),
    table: CodeTable | None = None,
    credits: Sequence[DataCredit] = (),
) -> Manifest:
    """Learns from every text and its codes, spelt as given. Nothing is tuned, so the threshold is 0.5."""
    dataset = Dataset.build([CodedNote(text, codes) for text, codes in notes], (), table, credits)
    return train_coder(Recipe(name=name, languages=list(languages)), dataset, out)


def _tune(draft: Bundle, dev: Sequence[CodedNote]) -> None:
    """Fits the threshold, and measures the model as it is served."""
    classifier, manifest = Classifier(draft, RunnerSettings()), draft.manifest
    rankings = [rank(classifier.classify(note.text), manifest.labels, classifier.threshold) for note in dev]
    threshold = manifest.settings["threshold"] = fit_threshold(dev, rankings)
    marked = [[(code, score, score >= threshold) for code, score, _ in ranking] for ranking in rankings]
    manifest.scores["dev"] = score_rankings(dev, marked).model_dump()
