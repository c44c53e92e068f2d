import json

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import pgcc
from pgcc.models import runtime
from pgcc.models.card import ModelCard

# As version 0.1.0 wrote it for the paper's CNN.
RELEASED = {
    "format_version": 1,
    "kind": "matrix",
    "sample_rate": 16000,
    "frame_length": 1024,
    "spacing_range_m": [0.2, 0.2],
    "betas": [0.0, 0.5, 1.0],
    "lags": [-1, 0, 1],
    "scaled": True,
    "corpus": "TSP",
    "speakers": ["FA"],
}


def test_cards_of_the_first_release_open_whole():
    card = ModelCard.from_json(json.dumps(RELEASED))
    assert json.loads(card.to_json()).items() >= RELEASED.items()
    assert runtime.load(runtime.SHIPPED).card.spacing_range_m == (0.02, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"feature_version": 2}, "feature version 2"),
        ({"kind": "tree"}, "kind"),
        ({"sample_rate": "fast"}, "sample_rate"),
        ({"spacing_range_m": [1, 0.1]}, "spacing_range_m"),
        ({"betas": []}, "betas"),
        ({"lags": "wide"}, "lags"),
        ({"speakers": 3}, "speakers"),
        ({"sample_rate": True}, "sample_rate"),
        ({"spacing_range_m": 0.2}, "spacing_range_m"),
        ({"kind": "evidence", "frame_length": 512}, "frame_length"),
    ],
)
def test_a_card_that_cannot_be_used_says_why(change, cause):
    with pytest.raises(ValueError, match=cause):
        ModelCard.from_json(json.dumps(RELEASED | change))


@pytest.mark.parametrize("factor", [np.nan, 1e30])
def test_damaged_weights_are_refused_and_not_taken_for_silence(tmp_path, factor):
    model = onnx.load(runtime.SHIPPED)
    weights = model.graph.initializer[2]
    scaled = numpy_helper.to_array(weights) * np.float32(factor)
    weights.CopyFrom(numpy_helper.from_array(scaled, weights.name))
    onnx.save(model, tmp_path / "bad.onnx")
    with pytest.raises(pgcc.InputError, match=r"bad\.onnx is damaged: its outputs"):
        pgcc.Stream(16_000, 0.2, method=tmp_path / "bad.onnx")


@pytest.mark.parametrize("shipped", [runtime.SHIPPED, runtime.SHIPPED_DETECTOR])
def test_weights_that_are_zeroed_are_refused(tmp_path, shipped):
    model = onnx.load(shipped)
    for weights in model.graph.initializer:
        if (values := numpy_helper.to_array(weights)).ndim > 1:
            weights.CopyFrom(numpy_helper.from_array(0 * values, weights.name))
    onnx.save(model, tmp_path / "bad.onnx")
    with pytest.raises(pgcc.InputError, match="the same output for any sound"):
        pgcc.Stream(16_000, 0.2, method=tmp_path / "bad.onnx")


def test_a_card_on_another_kind_of_graph_is_refused(tmp_path):
    model = onnx.load(runtime.SHIPPED)
    model.metadata_props[0].value = json.dumps(RELEASED)
    onnx.save(model, tmp_path / "bad.onnx")
    with pytest.raises(pgcc.InputError, match="its graph does not fit its card"):
        pgcc.Stream(16_000, 0.2, method=tmp_path / "bad.onnx")
