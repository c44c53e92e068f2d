"""The estimators that need no training. Register one here and it appears in every report."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from pgcc._types import Context
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.geometry.pair import Pair

EvidenceFunction = Callable[[Pair, int], Scorer]
BASELINE = "gcc-phat"


class Registered(NamedTuple):
    evidence: EvidenceFunction
    context: Context
    about: str


REGISTERED: dict[str, Registered] = {}


def register(
    name: str, context: Context = "frame", about: str | None = None
) -> Callable[[EvidenceFunction], EvidenceFunction]:
    """Score a function of the pair and the frame length under this name, tracked in ``context``.

    The report describes it by ``about``, or else by the first line of its docstring.
    """

    def add(function: EvidenceFunction) -> EvidenceFunction:
        first_line = (function.__doc__ or "A registered estimator").strip().partition("\n")[0]
        REGISTERED[name] = Registered(function, context, about or first_line.removesuffix("."))
        return function

    return add


_TRACKED = "gcc-phat-refined with our tracker"
register(BASELINE, about="The paper's baseline: the highest whole-sample lag of GCC-PHAT")(
    partial(gcc_phat, plain=True)
)
register("gcc-phat-refined", about="The package's gcc-phat, with fractional lags")(gcc_phat)
register("gcc-phat-causal", "causal", _TRACKED)(gcc_phat)
register("gcc-phat-offline", "offline", _TRACKED)(gcc_phat)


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
