"""Running the speech detector."""

import numpy as np

from pgcc._types import Array
from pgcc.models.runtime import Model
from pgcc.speech.features import SpeechFeatures

LOOK_AHEAD = 11  # frames
STATE = 96  # numbers that it carries from frame to frame


class SpeechDetector:
    def __init__(self, model: Model) -> None:
        self._model, self._features = model, SpeechFeatures()
        self._state = np.zeros((1, 1, STATE), np.float32)

    def push(self, levelled: Array, span: Array) -> Array:
        """Two channels' frames to ``(frames, LOOK_AHEAD + 1)`` log-odds of speech: in each frame,
        and in those before it as they look by then."""
        features = self._features.push(levelled, span)[:, None]
        log_odds, self._state = self._model.run({"features": features, "state": self._state})
        return log_odds[:, 0]
