"""Two coders in one bundle, with the weight between them that gives the best MAP on the dev notes."""

import shutil
from pathlib import Path
from typing import get_args

import numpy as np
import onnx

from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.classifiers.classifier import CODES
from epicrisis_coding.classifiers.ensemble import blend, member_prefix
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.runner import RunnerSettings
from epicrisis_training.coder.dataset import Dataset
from epicrisis_training.coder.recipe import Kind, Recipe
from epicrisis_training.coder.scoring import DEPTH, average_precision
from epicrisis_training.coder.train import train_coder

_WEIGHTS = sorted((step / 20 for step in range(21)), key=lambda weight: abs(weight - 0.5))
"""From the middle outwards, so that a tie goes to the more even."""


class EnsembleCoder:
    def __init__(self, recipe: Recipe, dataset: Dataset) -> None:
        self.recipe, self.dataset = recipe, dataset
        # Before any training, so that a wrong folder is refused at once.
        self.given = {each: self._open(Path(each)) for each in recipe.members if each not in get_args(Kind)}

    def fit(self, checkpoint: Path) -> None:
        self.members = [self.given.get(each) or self._train(each, checkpoint) for each in self.recipe.members]
        first, second = (Classifier(member, RunnerSettings()) for member in self.members)
        precisions = np.zeros(len(_WEIGHTS))
        for note in (note for note in self.dataset.dev if note.codes):
            both = first.classify(note.text), second.classify(note.text)
            for n, weight in enumerate(_WEIGHTS):
                ranked = [self.dataset.labels[label] for label in blend(*both, weight).best(DEPTH)]
                precisions[n] += average_precision(ranked, set(note.codes))
        self.weight = _WEIGHTS[precisions.argmax()]

    def export(self, draft: Bundle) -> None:
        manifest, members = draft.manifest, [member.manifest for member in self.members]
        manifest.settings |= {"weight": self.weight, "members": [each.settings for each in members]}
        manifest.recipe["members"] = [each.recipe for each in members]
        manifest.scores["members"] = [each.scores for each in members]
        for credit in (credit for each in members for credit in each.training_data):
            if credit not in manifest.training_data:
                manifest.training_data.append(credit)
        for number, member in enumerate(self.members):
            for name in member.manifest.checksums.keys() - {CODES}:
                _copy(member.file(name), draft.folder, member_prefix(number))

    def _open(self, folder: Path) -> Bundle:
        bundle = Bundle.open(folder)
        if bundle.manifest.labels != self.dataset.labels:
            raise ConfigurationError(f"{folder} has other codes than these notes. Train it on the same ones.")
        return bundle

    def _train(self, kind: str, checkpoint: Path) -> Bundle:
        """A member that an interrupted run finished is not trained again."""
        recipe = self.recipe.model_copy(update={"model": kind})
        checkpoint.mkdir(0o700, parents=True, exist_ok=True)
        folder = checkpoint / f"{kind}-{self.dataset.fingerprint(recipe)[:12]}"
        if not folder.exists():
            train_coder(recipe, self.dataset, folder)
        return self._open(folder)


def _copy(file: Path, folder: Path, prefix: str) -> None:
    """A graph names the file that holds its weights, which gets the prefix too."""
    target = folder / (prefix + file.name)
    if file.suffix != ".onnx":
        shutil.copyfile(file, target)
        return
    model = onnx.load(file, load_external_data=False)
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        if entry.key == "location":
            entry.value = prefix + entry.value
    onnx.save(model, target)
