"""Shrinks a tokenizer to the pieces that a domain uses. Single characters stay, so any text can be spelt."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers

from epicrisis_shared.errors import ConfigurationError

Spec = dict[str, Any]

_WORD = r"▁?(?:[\p{L}\p{M}]+|\p{N}+|[^▁])"


def prune(
    tokenizer: Tokenizer, texts: Sequence[str], size: int, fold_case: bool, all_scripts: bool = True
) -> tuple[Tokenizer, list[int]]:
    """Keeps the `size` commonest longer pieces. Also gives the old id of each new one."""
    spec = json.loads(tokenizer.to_str()) | {"truncation": None, "padding": None}
    if spec["model"]["type"] not in ("Unigram", "WordPiece", "BPE"):
        raise ConfigurationError(f"A {spec['model']['type']} vocabulary cannot be pruned.")
    origins = list(range(tokenizer.get_vocab_size()))
    if fold_case:
        spec, origins = _fold_case(spec)
    whole = _build(spec)
    counts = Counter(n for encoding in whole.encode_batch_fast(texts) for n in encoding.ids)
    pieces = whole.get_vocab()
    kept = {n for piece, n in pieces.items() if len(piece.removeprefix("##")) == 1 or piece.startswith("<0x")}
    if not all_scripts:
        seen = set("".join(texts).lower())
        kept = {n for piece, n in pieces.items() if n in kept and (piece[-1] in seen or piece.isascii())}
    kept |= {token["id"] for token in spec["added_tokens"]}
    # Encoders look for padding at a fixed id, so the ids up to that one must not move.
    kept |= set(range(min(8, len(pieces))))
    kept |= set([n for n, _ in counts.most_common() if n not in kept][:size])
    for left, right in reversed(spec["model"].get("merges", [])):
        if pieces[left + right] in kept:
            kept |= {pieces[left], pieces[right]}
    order = sorted(kept)
    return _build(_select(spec, order)), [origins[n] for n in order]


def _fold_case(spec: Spec) -> tuple[Spec, list[int]]:
    """Makes a word split alike in any case. A piece takes the old id of its commonest spelling."""
    if spec["model"]["type"] != "Unigram":
        raise ConfigurationError("fold_case needs a SentencePiece (Unigram) tokenizer.")
    vocabulary = spec["model"]["vocab"]
    special = {token["id"] for token in spec["added_tokens"]}
    best: dict[str, int] = {}
    for n in sorted(range(len(vocabulary)), key=lambda n: vocabulary[n][1]):
        vocabulary[n][0] = vocabulary[n][0] if n in special else vocabulary[n][0].lower()
        best[vocabulary[n][0]] = n
    order = sorted({*best.values(), *special})
    folded = _build(_select(spec, order))
    folded.normalizer = normalizers.Sequence([*filter(None, [folded.normalizer]), normalizers.Lowercase()])
    # A piece that straddles words ("2019.") would tie their labels together.
    split = pre_tokenizers.Split(Regex(_WORD), "isolated")
    folded.pre_tokenizer = pre_tokenizers.Sequence([folded.pre_tokenizer, split])
    return json.loads(folded.to_str()), order


def _select(spec: Spec, order: Sequence[int]) -> Spec:
    new_ids = {old: new for new, old in enumerate(order)}
    model = dict(spec["model"])
    if model["type"] == "Unigram":
        model["vocab"] = [model["vocab"][n] for n in order if n < len(model["vocab"])]
        model["unk_id"] = new_ids[model["unk_id"]]
    else:
        model["vocab"] = {piece: new_ids[n] for piece, n in model["vocab"].items() if n in new_ids}
    if "merges" in model:
        model["merges"] = [
            pair for pair in model["merges"] if {*pair, "".join(pair)} <= model["vocab"].keys()
        ]
    added = [token | {"id": new_ids[token["id"]]} for token in spec["added_tokens"]]
    return spec | {
        "model": model,
        "added_tokens": added,
        "post_processor": _renumber(spec["post_processor"], new_ids),
    }


def _renumber(processor: Spec | None, new_ids: dict[int, int]) -> Spec | None:
    """Post-processors hold the ids of the special tokens that they add."""
    if processor is None:
        return None
    processor = processor | {
        k: [processor[k][0], new_ids[processor[k][1]]] for k in ("cls", "sep") if k in processor
    }
    if "processors" in processor:
        processor["processors"] = [_renumber(inner, new_ids) for inner in processor["processors"]]
    if "special_tokens" in processor:
        tokens = processor["special_tokens"].items()
        processor["special_tokens"] = {k: v | {"ids": [new_ids[n] for n in v["ids"]]} for k, v in tokens}
    return processor


def _build(spec: Spec) -> Tokenizer:
    return Tokenizer.from_str(json.dumps(spec))
