"""Turn a trained network into an 8-bit ONNX graph that scores one statement at a time."""

import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxscript import ir, opset18
from onnxscript.optimizer import optimize
from torch import nn

from beacon.training import GRAPH, GRAPH_INPUT, GRAPH_WEIGHTS, TOKENIZER
from beacon.training.networks import Network, Pooling

_GRAPH_CACHE: dict[str, ir.Model] = {}


class _SingleStatementBatch:
    """Replaces `Batch` during export, so that the network's own forward pass is traced."""

    masks = (None,)

    def __init__(self, ids: torch.Tensor) -> None:
        self.ids = ids
        self.positions = torch.ones_like(ids).cumsum(0) - 1
        self.starts = self.positions[:1]
        self.lengths = self.positions[-1:] + 1

    def pad(self, values: torch.Tensor, reverse: bool = False) -> list[torch.Tensor]:
        return [(values.flip(0) if reverse else values).unsqueeze(0)]

    def unpad(self, buckets: Sequence[torch.Tensor]) -> torch.Tensor:
        return buckets[0].squeeze(0)

    def restore_order(self, per_statement: torch.Tensor) -> torch.Tensor:
        return per_statement


class _TracedNetwork(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> Any:
        return self.network(_SingleStatementBatch(ids))


def export_network(network: Network, directory: Path) -> None:
    """Write the quantized graph, its weights and the tokenizer.

    Args:
        network: A trained network whose encoder runs unpadded.
        directory: An existing directory for the three files.
    """
    network.encoder.tokenizer.backend_tokenizer.save(str(directory / TOKENIZER))
    with _suppress_warnings():
        # Seven-bit weights cannot overflow the 16-bit sums of an AVX2 processor.
        quantize_dynamic(
            _build_graph(network),
            directory / GRAPH,
            op_types_to_quantize=["MatMul", "LSTM", "Gather"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
        )
    graph = onnx.load(directory / GRAPH)
    # Weights in a file of their own are mapped into memory, which opens several times faster.
    onnx.save(graph, directory / GRAPH, save_as_external_data=True, location=GRAPH_WEIGHTS)


def _build_graph(network: Network) -> onnx.ModelProto:
    """Build the 32-bit graph. Tracing takes seconds, so it is cached per architecture."""
    module = _TracedNetwork(network).cpu().eval()
    weights = module.state_dict()
    poolings = [each.pooling for each in module.modules() if isinstance(each, Pooling)]
    architecture = f"{module!r} {poolings} {network.encoder.transformer.config.to_json_string()}"
    if architecture not in _GRAPH_CACHE:
        _GRAPH_CACHE[architecture] = _trace_graph(module)
    model = _GRAPH_CACHE[architecture].clone()
    for name, initializer in model.graph.initializers.items():
        if name in weights:
            initializer.const_value = ir.tensor(weights[name].numpy(), name=name)
    # Only constant weights are quantized, so their transposes are folded whatever their size.
    optimize(model, input_size_limit=sys.maxsize, output_size_limit=sys.maxsize)
    return ir.to_proto(model)


def _trace_graph(module: _TracedNetwork) -> ir.Model:
    program = torch.onnx.export(
        module,
        (torch.from_numpy(module.network.encoder.tokenize(["a short example"]).ids).long(),),
        input_names=[GRAPH_INPUT],
        dynamic_shapes=({0: "tokens"},),
        custom_translation_table={
            torch.ops.aten.scaled_dot_product_attention.default: _translate_attention
        },
        optimize=False,
        verbose=False,
    )
    assert program is not None
    model = program.model
    # The metadata holds stack traces, with the paths of this machine's source files.
    for node in model.graph:
        node.metadata_props.clear()
    for name in module.state_dict().keys() & model.graph.initializers.keys():
        model.graph.initializers[name].const_value = None
    return model


def _translate_attention(query: Any, key: Any, value: Any, *_: Any, scale: float, **__: Any) -> Any:
    """Attention without a mask. The exporter's own translation reshapes `key` in every layer."""
    op: Any = opset18
    factor = op.Sqrt(op.Constant(value_float=scale))
    scores = op.MatMul(op.Mul(query, factor), op.Mul(op.Transpose(key, perm=[0, 1, 3, 2]), factor))
    return op.MatMul(op.Softmax(scores, axis=-1), value)


@contextmanager
def _suppress_warnings() -> Iterator[None]:
    """Silence the exporter and the quantizer, whose messages are meant for developers."""
    previous_level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(previous_level)
