import json

import pytest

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
    ],
)
def test_a_card_that_cannot_be_used_says_why(change, cause):
    with pytest.raises(ValueError, match=cause):
        ModelCard.from_json(json.dumps(RELEASED | change))
