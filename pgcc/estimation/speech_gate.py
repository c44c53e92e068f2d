"""Lets only a talker's evidence through to the tracker."""

from dataclasses import replace

import numpy as np

from pgcc._types import Array, Context
from pgcc.estimation.observation import Observation
from pgcc.speech.detector import LOOK_AHEAD

# Tuned on validation speakers, rooms and sounds. All are log-odds.
_THRESHOLD = 0.0
_OWN_WEIGHT, _OWN_RANGE = 0.0, (-6, 2)  # of the network's opinion of the frame alone
_RATE, _NO_SPEECH, _ALPHA = 0.1, -2, 0.6
_HALF_WEIGHT = -3.0  # where a frame's evidence counts half: buried speech still guides a guess


class SpeechGate:
    """Replaces each frame's presence by the speech detector's verdict, and turns its scores down
    where it holds no speech, or music would lead the track away in every pause.

    With the context ``offline`` frames come out late, once the detector has heard what follows.
    """

    def __init__(self, context: Context) -> None:
        self._ahead = LOOK_AHEAD if context == "offline" else 0
        self._held: list[Observation] = []
        self._background: Array | float = 0

    def push(self, seen: Observation, *, last: bool) -> Observation:
        seen = Observation.joined([*self._held, seen])
        if seen.speech is None:
            return seen
        done = np.arange(len(seen) if last else max(len(seen) - self._ahead, 0))
        ahead = np.minimum(self._ahead, len(seen) - 1 - done)
        log_odds = seen.speech[done + ahead, ahead]
        self._held, seen = [seen[len(done) :]], seen[: len(done)]
        log_odds = log_odds + _OWN_WEIGHT * np.clip(seen.presence, *_OWN_RANGE)
        weights = _sigmoid(log_odds - _HALF_WEIGHT).reshape(-1, *[1] * (seen.scores.ndim - 1))
        scores = self._less_background(seen.scores, log_odds) * weights
        return replace(seen, scores=scores, presence=log_odds - _THRESHOLD)

    def _less_background(self, scores: Array, log_odds: Array) -> Array:
        """Where sound comes from while nobody talks, it goes on coming from while someone does."""
        rates, cleared = _RATE * _sigmoid(_NO_SPEECH - log_odds), np.empty_like(scores)
        for index, rate in enumerate(rates):
            cleared[index] = scores[index] - _ALPHA * self._background
            self._background = self._background + rate * (scores[index] - self._background)
        return cleared


def _sigmoid(log_odds: Array) -> Array:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2, np.float32)
