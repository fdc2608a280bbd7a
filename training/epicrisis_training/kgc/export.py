"""A model as a bundle holds it: entities' vectors once, as bytes, and two ONNX graphs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from epicrisis_kgc.lowfer import PRODUCT_GRAPH, QUERY_GRAPH
from epicrisis_shared.bundle import Bundle
from epicrisis_training.kgc.lowfer import ROOT_FLOOR, LowFER, PublishedLowFER

# Products of 8-bit weights overflow on x86 processors without VNNI.
_LEVELS = 63
_HEADER = '<ir_version: 10, opset_import: ["" : 21]>'

_QUERY = """
query (float[B, D] subjects, int64[B] roles) => (float[B, D] queries)
<int64[1] one = {{1}}, int64[3] blocks = {{-1, {rank}, {dimensions}}}, float floor = {{{floor}}}>
{{
    {before}
    projected = MatMul(inputs, U)
    gate = Gather(gates, roles)
    product = Mul(projected, gate)
    stacked = Reshape(product, blocks)
    pooled = ReduceSum<keepdims = 0>(stacked, one)
    {after}
}}
"""
_PLAIN = {"before": "inputs = Identity(subjects)", "after": "queries = Identity(pooled)"}
_NORMALISED = {
    "before": "scaled = Mul(subjects, before_scale) inputs = Add(scaled, before_shift)",
    "after": """
    size = Abs(pooled) lifted = Add(size, floor) root = Sqrt(lifted) sign = Sign(pooled)
    signed = Mul(root, sign) unit = LpNormalization<axis = 1>(signed)
    stretched = Mul(unit, after_scale) queries = Add(stretched, after_shift)
    """,
}
_PRODUCTS = """
products (float[B, D] queries) => (float[B, N] logits)
<int64[1] one = {1}, float levels = {127}, float least = {1e-20}, float unit = {1}, uint8 zero = {128}>
{
    size = Abs(queries)
    largest = ReduceMax(size, one)
    exact_step = Div(largest, levels)
    step = Max(exact_step, least)
    steps = Div(queries, step)
    bytes = QuantizeLinear(steps, unit, zero)
    columns = Transpose(entities)
    sums = MatMulInteger(bytes, columns, zero)
    counted = Cast<to = 1>(sums)
    scaled = Mul(counted, scales)
    logits = Mul(scaled, step)
}
"""


@torch.no_grad()
def export_model(model: LowFER, draft: Bundle) -> None:
    model = model.cpu()
    scales = model.entities.abs().amax(dim=1).clamp(min=1e-12) / _LEVELS
    integers = model.entities.div(scales[:, None]).round_().to(torch.int8)
    products = onnx.parser.parse_model(_HEADER + _PRODUCTS)
    products.graph.initializer.extend(
        [
            _store("entities", integers, draft.folder / "entities.npy"),
            _store("scales", scales, draft.folder / "entity-scales.npy"),
        ]
    )
    onnx.save(products, draft.folder / PRODUCT_GRAPH)

    weights, parts = {"U": model.U.detach(), "gates": model.relations @ model.V}, _PLAIN
    if isinstance(model, PublishedLowFER):
        weights |= {**_fold(model.before, "before"), **_fold(model.after, "after")}
        parts = _NORMALISED
    query = onnx.parser.parse_model(
        _HEADER + _QUERY.format(rank=model.rank, dimensions=len(model.U), floor=ROOT_FLOOR, **parts)
    )
    query.graph.initializer.extend(
        onnx.numpy_helper.from_array(t.numpy(), name) for name, t in weights.items()
    )
    onnx.save(query, draft.folder / QUERY_GRAPH)
    draft.manifest.settings["width"] = model.U.shape[1]


def _fold(norm: nn.BatchNorm1d, name: str) -> Mapping[str, Tensor]:
    shift, one = norm(torch.arange(2.0)[:, None].expand(2, norm.num_features))
    return {f"{name}_scale": one - shift, f"{name}_shift": shift}


def _store(name: str, values: Tensor, path: Path) -> onnx.TensorProto:
    """As an array that the service maps, with a tensor that points into it."""
    np.save(path, array := values.numpy())
    tensor = onnx.numpy_helper.from_array(array, name)
    onnx.external_data_helper.set_external_data(
        tensor, path.name, path.stat().st_size - array.nbytes, array.nbytes
    )
    tensor.ClearField("raw_data")
    return tensor
