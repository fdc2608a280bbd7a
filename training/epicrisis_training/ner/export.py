"""Writes a tagger's bundle, and only keeps it if its graphs agree with torch."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from epicrisis_shared.bundle import Manifest, seal, write_bundle
from epicrisis_shared.runner import Inputs, RunnerSettings
from epicrisis_shared.tagging.decoding import Floats
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.screen import SCREEN
from epicrisis_shared.tagging.tagger import TRANSITIONS, Tagger
from epicrisis_training.documents import Document
from epicrisis_training.encoders import to_tensors, use_fused_attention
from epicrisis_training.graphs import check_graphs, write_graphs
from epicrisis_training.metrics import score_spans

_CPU = torch.device("cpu")


def export_tagger(
    network: Any,
    encoder: TextEncoder,
    transitions: Floats,
    manifest: Manifest,
    out: Path,
    samples: Sequence[str],
    dev: Mapping[str, Sequence[Document]],
    screen: Mapping[str, Any] | None = None,
) -> None:
    """Fills in the manifest's settings and scores. The scores are those of the exported int8 graph."""
    manifest.settings |= {"window": encoder.window, "overlap": encoder.overlap}
    texts = [encoder.encode(text) for text in ("One.", *samples)]
    windows = [
        encoder.inputs(text, window.tokens) for text in texts for window in encoder.windows(len(text.ids))[:2]
    ]
    use_fused_attention(network.encoder)
    with write_bundle(out, manifest) as draft:
        encoder.save(draft.folder)
        np.save(draft.folder / TRANSITIONS, transitions)
        if screen:
            np.savez_compressed(draft.folder / SCREEN, **screen)
        network.encoder.config.to_json_file(draft.folder / "encoder.json")
        write_graphs(network, to_tensors(windows[:2], _CPU), draft.folder)
        seal(draft)
        check_graphs(draft, windows, partial(_drift, network.eval(), windows))
        tagger = Tagger(draft, RunnerSettings(device="cpu"))
        for name, documents in dev.items():
            manifest.scores[name] = score_spans(documents, tagger.tag).model_dump(exclude={"types"})


@torch.no_grad()
def _drift(network: Any, windows: Sequence[Inputs], outputs: Sequence[Floats]) -> float:
    """The probability that an average token shifts between tags."""
    expected = [network(**to_tensors([window], _CPU))[0].softmax(-1) for window in windows]
    pairs = zip(outputs, expected, strict=True)
    shifts = torch.cat([torch.tensor(row[: len(right)]).float().softmax(-1) - right for row, right in pairs])
    return shifts.abs().sum(-1).mean().item() / 2
