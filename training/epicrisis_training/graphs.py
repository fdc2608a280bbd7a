"""Writes a network as one file of int8 weights, and a CPU and a CUDA graph that both point into it."""

import copy
import json
import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import BundleError
from epicrisis_shared.runner import GRAPHS, WEIGHTS, Inputs, open_graph, run_batch

# The first opset with an Attention operator, so that any encoder's attention is exported already fused.
_OPSET = 23
# Products of 8-bit weights overflow on x86 processors without VNNI, so layers use 7 bits.
_LAYER_LEVELS, _EMBEDDING_LEVELS = 63, 127
# Smaller layers, such as the classifier, cost little and lose most from rounding.
_SMALLEST_QUANTIZED = 16_384
# In shifted probability or lost cosine. Rounding costs about a tenth of this.
_MOST_DRIFT = 0.02


class _Quantized(nn.Module):
    """Integer weights with a scale for each of the original's rows."""

    integers: Tensor
    scales: Tensor

    def __init__(self, weight: Tensor, levels: int, transposed: bool) -> None:
        super().__init__()
        scales = weight.detach().abs().amax(dim=1).clamp(min=1e-8) / levels
        integers = (weight.detach() / scales[:, None]).round().to(torch.int8)
        self.register_buffer("integers", integers.T.contiguous() if transposed else integers)
        self.register_buffer("scales", scales)
        self.precision = torch.float32


class _Linear(_Quantized):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.weight, _LAYER_LEVELS, transposed=True)
        self.bias = layer.bias

    @property
    def weight(self) -> Tensor:
        return (self.integers.float() * self.scales).to(self.precision).T

    def forward(self, states: Tensor) -> Tensor:
        if self.precision == torch.float16:
            product = states @ (self.integers.float() * self.scales).half()
            return product if self.bias is None else product + self.bias
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (states, self.integers, self.scales, None, self.bias),
            dtype=states.dtype,
            shape=(*states.shape[:-1], len(self.scales)),
            version=1,
        )


class _Embedding(_Quantized):
    def __init__(self, table: nn.Embedding) -> None:
        super().__init__(table.weight, _EMBEDDING_LEVELS, transposed=False)
        self.padding_idx = table.padding_idx

    @property
    def weight(self) -> Tensor:
        return self(torch.arange(len(self.scales)))  # type: ignore[no-any-return]

    def forward(self, ids: Tensor) -> Tensor:
        rows, scales = (
            nn.functional.embedding(ids, table) for table in (self.integers, self.scales[:, None])
        )
        return (rows.float() * scales).to(self.precision)


def write_graphs(network: nn.Module, example: Mapping[str, Tensor], folder: Path) -> None:
    """`example` is a padded batch. Every input's first two axes are its sequences and their tokens."""
    network = copy.deepcopy(network).eval()
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if (
                type(child) in (nn.Linear, nn.Embedding)
                and child.get_parameter("weight").numel() >= _SMALLEST_QUANTIZED
            ):
                setattr(parent, name, _Linear(child) if isinstance(child, nn.Linear) else _Embedding(child))  # type: ignore[arg-type]
    (folder / WEIGHTS).write_bytes(save({name: t.contiguous() for name, t in network.state_dict().items()}))
    _write_graph(network, example, folder / GRAPHS["cpu"])

    for parameter in network.parameters():
        parameter.data = parameter.data.half()
    for module in network.modules():
        if isinstance(module, _Quantized):
            module.precision = torch.float16
    _write_graph(network, example, folder / GRAPHS["cuda"])


def check_graphs(draft: Bundle, sequences: Sequence[Inputs], drift: Callable[[list[Any]], float]) -> None:
    """`drift` rates a graph's outputs against torch's. The manifest records it."""
    int8, fp16 = (open_graph(draft, GRAPHS[device]) for device in ("cpu", "cuda"))
    # Each graph is run as it is served: one sequence at a time, or padded in a batch.
    outputs = {"int8": [run_batch(int8, [each])[0] for each in sequences], "fp16": run_batch(fp16, sequences)}
    drifts = draft.manifest.scores["drift_from_torch"] = {
        n: round(drift(rows), 5) for n, rows in outputs.items()
    }
    for name, value in drifts.items():
        if not value <= _MOST_DRIFT:
            raise BundleError(
                f"The {name} graph disagrees with torch (drift {value}), so nothing was written."
            )


def read_weights(path: Path, network: nn.Module) -> None:
    """Loads a bundle's weights into the torch network that they came from, ready to train further."""
    state = load_file(path)
    for name, module in network.named_modules():
        if f"{name}.integers" in state:
            integers, scales = state.pop(f"{name}.integers"), state.pop(f"{name}.scales")
            state[f"{name}.weight"] = (integers.T if isinstance(module, nn.Linear) else integers) * scales[
                :, None
            ]
    network.load_state_dict(state)


def _write_graph(network: nn.Module, example: Mapping[str, Tensor], path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            kwargs=dict(example),
            dynamic_shapes={name: {0: "sequences", 1: "tokens"} for name in example},
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes the source file and line of every node, which would give away local paths.
    for part in (
        model,
        graph,
        *graph.node,
        *graph.value_info,
        *graph.input,
        *graph.output,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")  # type: ignore[attr-defined]
    _point_into_weights(graph, path.parent / WEIGHTS)
    onnx.save(model, path)


def _point_into_weights(graph: onnx.GraphProto, weights: Path) -> None:
    content = weights.read_bytes()
    data_start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:data_start])
    for tensor in graph.initializer:
        if tensor.name in header:
            start, end = (data_start + offset for offset in header[tensor.name]["data_offsets"])
            if tensor.raw_data == content[start:end]:
                onnx.external_data_helper.set_external_data(tensor, weights.name, start, end - start)
                tensor.ClearField("raw_data")
