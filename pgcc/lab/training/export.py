"""A trained network to an ONNX file that describes itself."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from pgcc.lab.common.storage import whole
from pgcc.models import runtime as models
from pgcc.models.card import METADATA_KEY, ModelCard


def export(
    network: nn.Module,
    example: dict[str, Tensor],
    axes: dict[str, dict[int, str]],
    card: dict[str, Any],
    path: Path,
) -> None:
    """Write the model, unless onnxruntime's answers differ from torch's.

    ``axes`` names the axes that may vary, for the inputs and then the outputs.
    """
    with whole(path) as partial:
        with warnings.catch_warnings(action="ignore"):
            # The tracing exporter takes a tenth of dynamo's time and records no source paths.
            torch.onnx.export(
                network,
                tuple(example.values()),
                partial,
                input_names=list(example),
                output_names=[name for name in axes if name not in example],
                dynamic_axes=axes,
                opset_version=17,
                dynamo=False,
            )
        graph = onnx.load(partial, "protobuf")
        onnx.helper.set_model_props(graph, {METADATA_KEY: ModelCard(**card).to_json()})
        partial.write_bytes(graph.SerializeToString())

        with torch.no_grad():
            expected = network(*example.values())
        found = models.load(partial).run({name: value.numpy() for name, value in example.items()})
        for ours, torchs in zip(
            found, expected if isinstance(expected, tuple) else [expected], strict=True
        ):
            np.testing.assert_allclose(
                ours, torchs.numpy(), rtol=1e-3, atol=1e-3 * max(1, torchs.abs().max().item())
            )
