"""Pretrained models from the Hub or a local folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor

from epicrisis_shared.bundle import DataCredit
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.runner import Inputs, pad

transformers.logging.set_verbosity_error()  # Dropped layers would be reported weight by weight.
transformers.logging.disable_progress_bar()


def load_pretrained(
    name: str, kind: Any = transformers.AutoModel, layers: int | None = None
) -> tuple[Any, Tokenizer]:
    """The model, cut to its first `layers` layers, and its tokenizer."""
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        if layers is not None:
            if layers > config.num_hidden_layers:
                raise ValueError(f"it has only {config.num_hidden_layers} layers")
            config.num_hidden_layers = layers
        model = kind.from_pretrained(name, config=config, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError, AttributeError) as error:
        raise ConfigurationError(f"The model {name} cannot be loaded: {error}") from None
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model, tokenizer


def describe_pretrained(name: str) -> tuple[str, DataCredit]:
    """For a manifest, which should hold no local path."""
    source = Path(name).resolve().name if Path(name).exists() else name
    return source, DataCredit(name=f"That of {source}", licence="See its model card")


def keep_embeddings(model: Any, rows: Sequence[int]) -> None:
    embeddings = model.get_input_embeddings()
    embeddings.weight = torch.nn.Parameter(embeddings.weight.detach()[list(rows)])
    embeddings.num_embeddings = model.config.vocab_size = len(rows)


def longest_input(model: Any) -> int:
    # RoBERTa's first two positions are reserved.
    return int(getattr(model.config, "max_position_embeddings", 512)) - 2


def use_fused_attention(model: Any) -> None:
    """Where the architecture has it, this exports as ONNX's one Attention operator."""
    if model._supports_sdpa:
        model.set_attn_implementation("sdpa")


def to_tensors(sequences: Sequence[Inputs], device: torch.device, multiple: int = 1) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in pad(sequences, multiple).items()}
