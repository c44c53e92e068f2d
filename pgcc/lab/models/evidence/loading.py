"""An exported network of our kind, back in torch."""

from pathlib import Path

import numpy as np
import onnx
import torch

from pgcc._types import Array
from pgcc.features import cells
from pgcc.features.spectra import levelled
from pgcc.geometry.pair import FRAME_LENGTH, Pair
from pgcc.lab.models.evidence.network import DILATIONS, EvidenceNet
from pgcc.lab.training.export import assert_same_outputs, graph_of, set_weights, stored_weights
from pgcc.models import runtime


def _weights(graph: onnx.GraphProto) -> dict[str, Array]:
    """By their names. In a model of 0.1.0, what `forward` first doubles or transposes is stored
    that way under a made-up name, and is found by its place in the graph."""
    stored = stored_weights(graph)
    if "read" in stored:
        return stored

    def unnamed(operation: str, place: int) -> list[Array]:
        names = (node.input[place:][:1] for node in graph.node if node.op_type == operation)
        return [stored[name] for (name,) in filter(None, names) if name in stored and "::" in name]

    half = len(stored["embed.bias"]) // 2
    mirrored = ["enter", *(f"along.{index}" for index in range(len(DILATIONS)))]
    biases = zip(mirrored, unnamed("Conv", 2), strict=True)
    (column,), (read,) = unnamed("MatMul", 1), unnamed("MatMul", 0)
    return (
        stored
        | {f"{name}.bias": bias[:half] for name, bias in biases}
        | {"column.weight": column.T, "read": read[:, :half]}
    )


def _idle_overview(network: EvidenceNet) -> dict[str, Array]:
    """A first layer that is ready to learn, and a last one of zeros."""
    rng, shapes = np.random.default_rng(0), network.overview.state_dict(prefix="overview.")
    return {
        name: rng.standard_normal(value.shape, np.float32) * 0.03 * (name == "overview.0.weight")
        for name, value in shapes.items()
    }


def load_network(path: Path) -> EvidenceNet:
    """Refuses a file unless the result gives its outputs."""
    model = runtime.load(path)
    frames = np.random.default_rng(0).standard_normal((2, 2, FRAME_LENGTH), np.float32)
    inputs = cells.frame_inputs(levelled(frames)) | cells.pair_inputs(Pair(0.1))
    with graph_of(path) as graph:
        weights = _weights(graph)
        network = EvidenceNet(len(weights["embed.bias"]), 2 * len(weights["enter.bias"]))
        if "overview.0.weight" not in weights:  # an older model has none; it then adds nothing
            weights |= _idle_overview(network)
        set_weights(network, weights)
        example = {name: torch.tensor(value, dtype=torch.float32) for name, value in inputs.items()}
        found = model.run(cells.laid_out_for(model.inputs, inputs))
        assert_same_outputs(found, network.eval(), example)
    return network
