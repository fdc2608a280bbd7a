"""Writes a sentence-transformers model as a bundle, and only keeps it if its graphs agree with torch."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer, normalizers
from torch import Tensor, nn

from epicrisis_shared.bundle import Manifest, check_replaceable, seal, write_bundle
from epicrisis_shared.search.embedder import TOKENIZER, tokenize
from epicrisis_training.embedder.models import load_model
from epicrisis_training.encoders import describe_pretrained, to_tensors
from epicrisis_training.graphs import check_graphs, write_graphs

_LONGEST_PHRASE = 64
_SAMPLES = [
    "gout",
    "Acute kidney injury",
    "fracture of the left distal radius",
    "Type 2 diabetes, uncontrolled",
]


class _Phrases(nn.Module):
    """The model with tensors in and out."""

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        modules: list[Any] = list(model.children())
        self.pieces = None
        if isinstance(modules[0], StaticEmbedding):
            self.pieces = nn.Embedding.from_pretrained(modules.pop(0).embedding.weight.detach())  # type: ignore[no-untyped-call]
        self.steps = nn.ModuleList(modules)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        features = {"input_ids": input_ids, "attention_mask": attention_mask}
        if self.pieces is not None:
            vectors = self.pieces(input_ids)
            shares = (attention_mask / attention_mask.sum(1, keepdim=True)).to(vectors.dtype)
            features["sentence_embedding"] = (shares[:, None] @ vectors)[:, 0]
        for step in self.steps:
            features = step(features)
        return features["sentence_embedding"]


def convert_embedder(name: str, out: Path, languages: list[str]) -> Manifest:
    check_replaceable(out)
    source, credit = describe_pretrained(name)
    manifest = Manifest(
        task="embedder",
        name=out.resolve().name,
        languages=languages,
        labels=[],
        recipe={"model": source},
        training_data=[credit],
    )
    export_embedder(load_model(name), manifest, out)
    return manifest


def export_embedder(model: SentenceTransformer, manifest: Manifest, out: Path) -> None:
    network, tokenizer = _Phrases(model.cpu().eval()), _tokenizer(model)
    manifest.settings["static"] = network.pieces is not None and not network.steps
    phrases = tokenize(tokenizer, _SAMPLES)
    expected = np.asarray(model.encode(_SAMPLES, device="cpu", normalize_embeddings=True))

    def drift(rows: list[Any]) -> float:
        """The lost cosine, but 0 for a phrase of unknown pieces, which has no direction."""
        return float(np.square(normalize(np.array(rows, np.float32)) - expected).sum(axis=1).mean()) / 2

    with write_bundle(out, manifest) as draft:
        tokenizer.save(str(draft.folder / TOKENIZER), pretty=False)
        write_graphs(network, to_tensors(phrases, torch.device("cpu")), draft.folder)
        seal(draft)
        check_graphs(draft, phrases, drift)


def _tokenizer(model: SentenceTransformer) -> Tokenizer:
    """One that also does what the model does around its own."""
    own = model.tokenizer
    tokenizer = Tokenizer.from_str(getattr(own, "backend_tokenizer", own).to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(_LONGEST_PHRASE)
    if isinstance(model[0], StaticEmbedding):
        tokenizer.post_processor = None
    if prompt := model.prompts.get(model.default_prompt_name or ""):
        tokenizer.normalizer = normalizers.Sequence(
            [normalizers.Prepend(prompt), *filter(None, [tokenizer.normalizer])]
        )
    return tokenizer
