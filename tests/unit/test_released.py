"""``released/`` has an untrained pair network as version 0.1.0 exported it, and its outputs."""

from pathlib import Path

import numpy as np
import torch

from pgcc.evidence.network import run_on_cells
from pgcc.features import cells
from pgcc.features.spectra import levelled
from pgcc.geometry.pair import Pair
from pgcc.lab.models.evidence.loading import load_network
from pgcc.models import runtime

FOLDER = Path(__file__).with_name("released")
NOISE = np.sin(np.arange(4 * 2 * 1024) ** 2).astype(np.float32).reshape(4, 2, -1)
INPUTS = cells.frame_inputs(levelled(NOISE)) | cells.pair_inputs(Pair(0.1))


def assert_as_released(outputs):
    for found, expected in zip(outputs, np.load(FOLDER / "outputs.npz").values(), strict=True):
        np.testing.assert_allclose(found, expected, atol=2e-3)


def test_its_model_gives_the_same_scores():
    assert_as_released(run_on_cells(runtime.load(FOLDER / "network.onnx"), INPUTS))


def test_its_model_can_be_trained_further():
    network = load_network(FOLDER / "network.onnx")
    with torch.no_grad():
        assert_as_released(network(**{name: torch.tensor(each) for name, each in INPUTS.items()}))
