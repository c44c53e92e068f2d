"""A model against its features, the split and its training record."""

from pathlib import Path

import numpy as np

from pgcc.errors import require
from pgcc.estimation import methods
from pgcc.evidence.scorer import Frames
from pgcc.geometry.pair import Pair
from pgcc.lab.common.storage import open_hdf5, read_json
from pgcc.lab.data.corpus import Corpus
from pgcc.models import runtime


def check(path: Path, features_path: Path | None, speech: Corpus, pair: Pair) -> None:
    card = runtime.load(path).card
    require(not set(card.speakers) & set(speech.speakers("test")), "it trained on test speakers")
    if features_path:
        with open_hdf5(features_path, "features") as file:
            for name in ("sample_rate", "frame_length", "betas", "lags", "scaled"):
                require(
                    np.array_equal(getattr(card, name), file.attrs[name]),
                    f"its {name} is not that of {features_path}",
                )
    method = methods.from_model(path, "frame")
    frames = np.random.default_rng(0).standard_normal((4, 2, method.frame_length), np.float32)
    probe = Pair(card.spacing_range_m[0], pair.speed_of_sound, method.sample_rate)
    outputs = vars(method.scorer(probe).score(Frames(frames, method.sample_rate))).values()
    require(
        all(output is None or np.isfinite(output).all() for output in outputs),
        "its output is not finite",
    )
    history = read_json(path.with_suffix(".json"))["history"]
    require(
        history and np.isfinite([list(epoch.values()) for epoch in history]).all(),
        "its losses are missing or not finite",
    )
