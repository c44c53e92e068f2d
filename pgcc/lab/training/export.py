"""A trained network to an ONNX file that describes itself, and its weights back."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.lab.common.storage import atomic_write
from pgcc.lab.training.task import Signature
from pgcc.models import runtime
from pgcc.models.card import METADATA_KEY, ModelCard

_TOLERANCE = 1e-3  # of an output's largest value


def export(network: nn.Module, signature: Signature, card: ModelCard, path: Path) -> None:
    """Write the model, unless onnxruntime's answers differ from torch's."""
    network.cpu().eval()
    graph = _traced(network, signature)
    onnx.helper.set_model_props(graph, {METADATA_KEY: card.to_json()})
    with atomic_write(path) as partial:
        partial.write_bytes(graph.SerializeToString())
        inputs = {name: value.numpy() for name, value in signature.example.items()}
        assert_same_outputs(runtime.load(partial).run(inputs), network, signature.example)


def _traced(network: nn.Module, signature: Signature) -> onnx.ModelProto:
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter takes a tenth of dynamo's time and records no source paths.
        torch.onnx.export(
            network,
            tuple(signature.example.values()),
            content,  # type: ignore[arg-type]
            input_names=list(signature.example),
            output_names=list(signature.output_axes),
            dynamic_axes=signature.input_axes | signature.output_axes,
            opset_version=17,
            dynamo=False,
            do_constant_folding=False,  # onnxruntime does it, and the weights keep their names
        )
    return onnx.load_from_string(content.getvalue())


def stored_weights(graph: onnx.GraphProto) -> dict[str, Array]:
    """By their names."""
    stored = {each.name: to_array(each) for each in graph.initializer}
    for node in graph.node:  # tensors that are equal are stored once
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    return stored


@contextmanager
def graph_of(path: Path) -> Iterator[onnx.GraphProto]:
    """To take weights from. If they do not fit the network, the file is refused."""
    try:
        yield onnx.load_from_string(path.read_bytes()).graph
    except (AssertionError, KeyError, RuntimeError, ValueError) as error:
        raise InputError(f"{path} does not hold the network that this pgcc trains") from error


def set_weights(network: nn.Module, weights: dict[str, Array]) -> None:
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})


def assert_same_outputs(found: list[Array], network: nn.Module, example: dict[str, Tensor]) -> None:
    """``found`` is what an exported model gave for the ``example``."""
    with torch.no_grad():
        outputs = network(*example.values())
    expected = outputs if isinstance(outputs, tuple) else (outputs,)
    for exported, original in zip(found, expected, strict=True):
        scale = max(1, original.abs().max().item())
        np.testing.assert_allclose(
            exported, original.numpy(), rtol=_TOLERANCE, atol=_TOLERANCE * scale
        )
