"""BERT's layers with 8-bit matrices, run by ONNX Runtime.

The graph is written here, and not traced, so that each subword gets a scale of its own. ONNX
Runtime's quantiser has one scale for a whole batch, which would make a text's entities depend on
the texts that it was read with.
"""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from ctlib.files import atomic, digest
from ctlib.folders import data_folder

VERSION = 1
# Any English shows which of an encoder's units run large, as they do so on every text.
SPECIMEN = (
    "When Ana met her brother in Lisbon last May, he thanked her twice. They had not spoken "
    "since 2019, and the city, which both of them loved, was full of music."
)


def int8_encoder(
    model: Any, tokenizer: Any, layers: Sequence[int], key: object
) -> Callable[[Tensor], list[Tensor]]:
    """A function from ids to these layers' states. `key` stands for the weights in the cache."""
    has = torch.cpu.get_capabilities().get
    # Without VNNI, x86 adds pairs of products in 16 bits, which only 7-bit weights cannot overflow.
    top = 63 if has("avx2") and not (has("avx512_vnni") or has("avx_vnni")) else 127
    graph = _cached(
        digest(VERSION, key, layers, top), lambda: _convert(model, tokenizer, layers, top)
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Heads need cores too.
    # Its fusion of a sum with a layer norm is slower than the two apart.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    _release_idle_cores()

    def encode(ids: Tensor) -> list[Tensor]:
        embedded = model.embeddings(input_ids=ids).detach().numpy()
        return [*map(torch.from_numpy, session.run(None, {"embedded": embedded}))]

    return encode


def _release_idle_cores() -> None:
    """Under LLVM's or Intel's OpenMP, torch's threads spin for 200 ms on cores that we need."""
    for runtime in ThreadpoolController().select(prefix=["libomp", "libiomp"]).lib_controllers:
        runtime.dynlib.kmp_set_blocktime(2)  # Milliseconds: longer than a gap between two steps.


def _cached(name: str, convert: Callable[[], bytes]) -> bytes:
    """A file's name ends in its checksum, so that one that is damaged is never run."""
    folder = data_folder() / "encoders"
    for path in folder.glob(f"{name}-*.onnx"):
        graph = path.read_bytes()
        if path.name == _file_name(name, graph):
            return graph
    graph = convert()
    path = folder / _file_name(name, graph)
    with suppress(OSError), atomic(path) as draft:  # Without room, the next call converts again.
        draft.write_bytes(graph)
    return graph


def _file_name(name: str, graph: bytes) -> str:
    return f"{name}-{hashlib.sha256(graph).hexdigest()[:12]}.onnx"


@torch.no_grad()
def _convert(model: Any, tokenizer: Any, layers: Sequence[int], top: int) -> bytes:
    graph = _Graph(top, _typical_inputs(model, tokenizer(SPECIMEN, return_tensors="pt").input_ids))
    shape, states = graph.op("Shape", "embedded"), [graph.op("Flatten", "embedded", axis=2)]
    for layer in model.encoder.layer:
        states.append(graph.layer(states[-1], shape, layer))
    names = ["embedded", *(graph.op("Reshape", states[number], shape) for number in layers)]
    given, *results = (
        helper.make_tensor_value_info(n, TensorProto.FLOAT, [None] * 3) for n in names
    )
    whole = helper.make_graph(graph.nodes, "encoder", [given], results, graph.constants)
    versions = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString()


def _typical_inputs(model: Any, ids: Tensor) -> dict[nn.Module, Tensor]:
    """The root mean square of each unit that enters a layer's attention or its feed-forward."""
    sizes = {}

    def note(part: nn.Module, given: tuple[Tensor, ...]) -> None:
        sizes[part] = given[0][0, 1:-1].square().mean(dim=0).sqrt()

    with ExitStack() as hooks:
        for layer in model.encoder.layer:
            for part in (layer.attention.self.query, layer.intermediate.dense):
                hooks.enter_context(part.register_forward_pre_hook(note))
        model(input_ids=ids[:, : model.config.max_position_embeddings - 2])
    return sizes


class _Graph:
    def __init__(self, top: int, typical: dict[nn.Module, Tensor]) -> None:
        self.top, self.typical = top, typical
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def layer(self, states: str, shape: str, layer: Any) -> str:
        own, wide = layer.attention.self, layer.intermediate.dense
        sides = own.query, own.key, own.value
        batches = [self.op("Reshape", side, shape) for side in self.products(states, *sides)]
        bias, heads = torch.cat([side.bias for side in sides]), own.num_attention_heads
        mixed = self.op("MultiHeadAttention", *batches, bias, fused=True, num_heads=heads)
        states = self.residual(self.op("Flatten", mixed, axis=2), states, layer.attention.output)
        widened = self.op("BiasGelu", *self.products(states, wide), wide.bias, fused=True)
        return self.residual(widened, states, layer.output)

    def residual(self, states: str, skipped: str, part: Any) -> str:
        change = self.op("Add", *self.products(states, part.dense), part.dense.bias)
        norm = part.LayerNorm
        total = self.op("Add", change, skipped)
        return self.op("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    def products(self, states: str, *parts: nn.Linear) -> list[str]:
        """The states times each part's matrix, without its bias: [subwords, size]."""
        # A few units run far larger than the rest, and would use up the 8 bits. The matrix
        # takes half of that difference (Xiao et al., 2023).
        shift = torch.ones(())
        if parts[0] in self.typical:
            size = self.typical[parts[0]]
            shift = (size + size.median()).sqrt()
            states = self.op("Mul", states, 1 / shift)
        one, zero = np.array(1, np.float32), np.array(128, np.uint8)
        largest = self.op("ReduceMax", self.op("Abs", states), np.array([1], np.int64))
        scale = self.op("Div", self.op("Add", largest, np.float32(1e-9)), np.float32(127))
        rounded = self.op("QuantizeLinear", self.op("Div", states, scale), one, zero)
        results = []
        for part in parts:
            weight = part.weight * shift
            steps = (weight.abs().amax(dim=1) + 1e-9) / self.top
            inputs = rounded, (weight.T / steps).round().to(torch.int8), one, steps, zero
            results.append(
                self.op("Mul", self.op("MatMulIntegerToFloat", *inputs, fused=True), scale)
            )
        return results

    def op(self, kind: str, *inputs: Any, fused: bool = False, **options: Any) -> str:
        """Add a node, whose inputs are constants or the names of others, and return its name."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        name, domain = f"n{len(self.nodes)}", "com.microsoft" if fused else ""
        self.nodes.append(helper.make_node(kind, names, [name], domain=domain, **options))
        return name

    def constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name
