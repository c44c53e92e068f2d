"""A model against its features, the split and its training record."""

from pathlib import Path

import numpy as np

from pgcc.errors import require
from pgcc.estimation import methods
from pgcc.lab.common.storage import open_hdf5, read_json
from pgcc.lab.data.corpus import Corpus
from pgcc.models import runtime


def check(path: Path, features_path: Path | None, speech: Corpus) -> None:
    card = runtime.load(path).card
    require(not set(card.speakers) & set(speech.speakers("test")), "it trained on test speakers")
    if features_path:
        with open_hdf5(features_path, "features") as file:
            for name in ("sample_rate", "frame_length", "betas", "lags", "scaled"):
                require(
                    np.array_equal(getattr(card, name), file.attrs[name]),
                    f"its {name} is not that of {features_path}",
                )
    methods.from_model(path, "frame")  # which tries it out
    history = read_json(path.with_suffix(".json"))["history"]
    require(
        history and np.isfinite([list(epoch.values()) for epoch in history]).all(),
        "its losses are missing or not finite",
    )
