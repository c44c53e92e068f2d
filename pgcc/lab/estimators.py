"""The estimators that need no training. Register one here and it appears in every report."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pgcc._types import Context
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.geometry.pair import Pair

EvidenceFunction = Callable[[Pair, int], Scorer]
REGISTERED: dict[str, tuple[EvidenceFunction, Context]] = {}


def register(
    name: str, context: Context = "frame"
) -> Callable[[EvidenceFunction], EvidenceFunction]:
    """Score a function of the pair and the frame length under this name, tracked in ``context``."""

    def add(function: EvidenceFunction) -> EvidenceFunction:
        REGISTERED[name] = (function, context)
        return function

    return add


register("gcc-phat")(partial(gcc_phat, plain=True))  # the paper's baseline
register("gcc-phat-refined")(gcc_phat)  # what users get as gcc-phat
register("gcc-phat-causal", "causal")(gcc_phat)
register("gcc-phat-offline", "offline")(gcc_phat)


@register("zero")
def zero(pair: Pair, frame_length: int) -> Scorer:
    """Always broadside. RMSE rewards leaning that way, so this is the score to beat."""
    lags = gcc_phat(pair, frame_length).lags

    def score(frames: Frames) -> Evidence:
        nothing = np.zeros(len(frames.raw))
        return Evidence(
            np.zeros((len(nothing), len(lags)), np.float32), presence=nothing, lag=nothing
        )

    return Scorer(lags, score)
