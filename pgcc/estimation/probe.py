"""Trying a model out. A damaged one would otherwise pass for a recording with no speech."""

from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError, require
from pgcc.evidence.network import evidence_network, matrix_network
from pgcc.evidence.scorer import Frames
from pgcc.evidence.votes import SECTORS
from pgcc.geometry.pair import SPEED_OF_SOUND, Pair
from pgcc.models.runtime import Model
from pgcc.multitalker.maps import SHAPES
from pgcc.multitalker.peaks import NO_FRAMES, OUTPUTS
from pgcc.speech.detector import LOOK_AHEAD, SpeechDetector

_PROBE_LAG = 2  # a small pair is quick to score
_FRAMES = 2
_LARGEST_OUTPUT = 1e6  # log-likelihoods and lags reach hundreds


def _outputs(model: Model) -> list[tuple[Array, tuple[int, ...]]]:
    """For two unlike frames, each with the shape that a frame's part must have."""
    card = model.card
    noise = np.sin(np.arange(_FRAMES * 2 * card.frame_length) ** 2).astype(np.float32)
    audio = noise.reshape(_FRAMES, 2, -1)
    audio[1] = audio[0, 0].cumsum() + audio[1] / 10
    frames = Frames(audio, card.sample_rate)
    if card.kind == "speech":
        return [(SpeechDetector(model).push(frames.levelled, frames.span), (LOOK_AHEAD + 1,))]
    if card.kind == "talkers":
        inputs = {name: np.resize(noise**2, (1, _FRAMES, *each)) for name, each in SHAPES.items()}
        *outputs, _ = model.run(inputs | {"earlier": NO_FRAMES})
        return [(each[0], (OUTPUTS, SECTORS)) for each in outputs]
    pair = Pair(_PROBE_LAG * SPEED_OF_SOUND / card.sample_rate, sample_rate=card.sample_rate)
    if card.kind == "matrix":
        lag = matrix_network(model, False, pair, card.frame_length).score(frames).lag
        return [(np.asarray(lag), ())]
    scorer = evidence_network(model, pair, card.frame_length)
    found, lags = scorer.score(frames), scorer.lags.shape
    return [(found.alone, lags), (found.to_add, lags), (found.presence, ())]


@lru_cache(maxsize=8)
def require_working(model: Model) -> None:
    damaged = f"{model.name} is damaged"
    try:
        outputs = _outputs(model)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{damaged}: its graph does not fit its card") from error
    for output, shape in outputs:
        require(output.shape == (_FRAMES, *shape), f"{damaged}: its outputs have the wrong shape")
        require(
            np.abs(output).max() < _LARGEST_OUTPUT,
            f"{damaged}: its outputs are huge or not numbers",
        )
        require(
            model.card.kind == "matrix" or np.any(output[0] != output[1]),
            f"{damaged}: it gives the same output for any sound",
        )
