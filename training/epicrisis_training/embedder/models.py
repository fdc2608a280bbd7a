"""The sentence-transformers models that training starts from."""

import re
from collections.abc import Iterable

import numpy as np
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from sklearn.decomposition import PCA
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.embedder.recipe import Static
from epicrisis_training.loop import training_device

_UNKNOWN = "[UNK]"


def load_model(name: str) -> SentenceTransformer:
    try:
        return SentenceTransformer(name, device=str(training_device())).float()
    except (OSError, ValueError) as error:
        raise ConfigurationError(f"The model {name} cannot be loaded: {error}") from None


def make_static(teacher: SentenceTransformer, names: Iterable[str], shape: Static) -> SentenceTransformer:
    """Word pieces learned from the names, each with what the teacher makes of it alone."""
    tokenizer = _learn_pieces(list(names), shape)
    ids = tokenizer.get_vocab()
    pieces = [piece.removeprefix("##") for piece in sorted(ids, key=ids.__getitem__)]
    vectors = np.asarray(teacher.encode(pieces, batch_size=256, normalize_embeddings=True))
    vectors = PCA(min(shape.dimensions, *vectors.shape), random_state=0).fit_transform(vectors)
    # Short pieces say little.
    weights = np.array([min(len(piece), 6) / 6 if piece.isalnum() else 0 for piece in pieces])
    table = (vectors * weights[:, None]).astype(np.float32)
    return SentenceTransformer(modules=[StaticEmbedding(tokenizer, table)], device=str(teacher.device))


def _learn_pieces(names: list[str], shape: Static) -> Tokenizer:
    def build(vocabulary: dict[str, int] | None) -> Tokenizer:
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=_UNKNOWN))
        tokenizer.normalizer = normalizers.BertNormalizer()
        if respell := [normalizers.Replace(Regex(old), new) for old, new in shape.respellings.items()]:
            tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, *respell])
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        if endings := "|".join(map(re.escape, shape.endings.split())):
            split = pre_tokenizers.Split(Regex(rf"(?<=\w{{4}})(?:{endings})s?$"), "isolated")
            tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, split])
        return tokenizer

    learner = build(None)
    # Left to the trainer, these get their ids by chance, and ids break its ties: a run could not resume.
    letters = sorted(set(learner.normalizer.normalize_str("".join(set("".join(names))))) - {" "})
    fixed = [_UNKNOWN, *(f"##{letter}" for letter in letters)]
    learner.train_from_iterator(
        names,
        trainers.WordPieceTrainer(vocab_size=shape.vocabulary, special_tokens=fixed, show_progress=False),
    )
    return build(learner.get_vocab())
