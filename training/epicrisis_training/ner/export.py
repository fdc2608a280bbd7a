"""Writes a tagger's bundle, and only keeps it if its graphs agree with torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from epicrisis_shared.bundle import Bundle, Manifest, seal, write_bundle
from epicrisis_shared.errors import BundleError
from epicrisis_shared.runner import GRAPHS, Inputs, RunnerSettings, open_graph, run_batch
from epicrisis_shared.tagging.decoding import Floats
from epicrisis_shared.tagging.encoding import TextEncoder
from epicrisis_shared.tagging.tagger import TRANSITIONS, Tagger
from epicrisis_training.documents import Document
from epicrisis_training.encoders import use_fused_attention
from epicrisis_training.graphs import write_graphs
from epicrisis_training.metrics import score_spans
from epicrisis_training.ner.examples import to_tensors

# The most probability that an average token may shift between tags. Rounding shifts about a tenth of this.
_TOLERANCE = 0.02
_CPU = torch.device("cpu")


def export_tagger(
    network: Any,
    encoder: TextEncoder,
    transitions: Floats,
    manifest: Manifest,
    out: Path,
    samples: Sequence[str],
    dev: Mapping[str, Sequence[Document]],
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
        network.encoder.config.to_json_file(draft.folder / "encoder.json")
        write_graphs(network, to_tensors(windows[:2], _CPU), draft.folder)
        seal(draft)
        manifest.scores["drift_from_torch"] = _check_graphs(network.eval(), draft, windows)
        tagger = Tagger(draft, RunnerSettings(device="cpu"))
        for name, documents in dev.items():
            manifest.scores[name] = score_spans(documents, tagger.tag).model_dump(exclude={"types"})


@torch.no_grad()
def _check_graphs(network: Any, bundle: Bundle, windows: Sequence[Inputs]) -> dict[str, float]:
    expected = [network(**to_tensors([window], _CPU))[0].softmax(-1) for window in windows]
    int8, fp16 = (open_graph(bundle, name) for name in (GRAPHS["cpu"], GRAPHS["cuda"]))
    # Each graph is run as it is served: one window at a time, or padded in a batch.
    outputs = {"int8": [run_batch(int8, [window])[0] for window in windows], "fp16": run_batch(fp16, windows)}
    drifts = {}
    for name, rows in outputs.items():
        pairs = zip(rows, expected, strict=True)
        shifts = torch.cat(
            [torch.tensor(row[: len(right)]).float().softmax(-1) - right for row, right in pairs]
        )
        drifts[name] = round(shifts.abs().sum(-1).mean().item() / 2, 5)
        if not drifts[name] <= _TOLERANCE:
            raise BundleError(
                f"The {name} graph disagrees with torch (drift {drifts[name]}), so nothing was written."
            )
    return drifts
