"""Turns a token classifier from the Hub or a local folder into a bundle."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from epicrisis_shared.bundle import Manifest, check_replaceable
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.lexicon import Lexicon
from epicrisis_training.documents import OUTSIDE, map_label
from epicrisis_training.encoders import describe_pretrained, load_pretrained, longest_input
from epicrisis_training.ner.data import check_types
from epicrisis_training.ner.export import export_tagger

_WINDOW, _OVERLAP = 256, 48
_SAMPLES = [
    "Maria Keller, 54, was moved from Saint Anne's Hospital in Leeds on 3 May 2021 with chest pain.",
    "Her son Tom, a plumber, can be reached on 0113 496 0123. She takes aspirin and is seen by Dr Okafor. "
    * 4,
]


class Relabelled(nn.Module):
    """A classifier whose tags are pooled into ours."""

    members: Tensor

    def __init__(self, classifier: Any, tags: Sequence[int], count: int) -> None:
        super().__init__()
        self.encoder = classifier
        self.register_buffer("members", nn.functional.one_hot(torch.tensor(tags), count).float())

    def forward(self, input_ids: Tensor, cues: Tensor, attention_mask: Tensor) -> Tensor:
        logits: Tensor = self.encoder(input_ids=input_ids, attention_mask=attention_mask).logits
        return (logits.float().softmax(-1) @ self.members).clamp(min=1e-12).log()


def convert_classifier(
    name: str, out: Path, task: str, languages: list[str], labels: Mapping[str, str]
) -> Manifest:
    check_replaceable(out)
    classifier, tokenizer = load_pretrained(name, AutoModelForTokenClassification)
    config = classifier.config
    if not any(kind.endswith("ForTokenClassification") for kind in config.architectures or ()):
        raise ConfigurationError(f"{name} is not a token classifier. Train it with `epicrisis train ner`.")
    theirs = [_split_tag(config.id2label[n], labels) for n in range(config.num_labels)]
    types = sorted({kind for _, kind in theirs} - {OUTSIDE})
    if not types:
        raise ConfigurationError("The label map leaves no type to tag.")
    check_types(task, types)
    tags = [0 if kind == OUTSIDE else 2 * types.index(kind) + (1 if begins else 2) for begins, kind in theirs]
    count = 2 * len(types) + 1
    window = min(_WINDOW, longest_input(classifier))
    encoder = TextEncoder(tokenizer, Lexicon.build(), window, min(_OVERLAP, window // 4))
    source, credit = describe_pretrained(name)
    manifest = Manifest(
        task=task,
        name=out.resolve().name,
        languages=languages,
        labels=types,
        settings={"recall_bias": 0.0},
        recipe={"classifier": source, "labels": dict(labels)},
        training_data=[credit],
    )
    transitions = np.zeros((count, count), np.float32)
    export_tagger(Relabelled(classifier, tags, count), encoder, transitions, manifest, out, _SAMPLES, {})
    return manifest


def _split_tag(tag: str, labels: Mapping[str, str]) -> tuple[bool, str]:
    """Whether an IO, BIO, BIOES or BILOU tag begins a span, and its type after mapping."""
    return bool(re.match("[BSU]-", tag)), tag if tag == OUTSIDE else map_label(
        re.sub("^[BIESLU]-", "", tag), labels
    )
