"""Lets only a talker's evidence through to the tracker."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pgcc._types import Array, Context
from pgcc.estimation.observation import Observation
from pgcc.speech.detector import LOOK_AHEAD

# Tuned on validation speakers, rooms and sounds.
_NEARBY = 7  # frames on either side, in which the network has a say
# From its log-odds to what they add to the detector's: those of the best frame, and their mean over
# the frames that the detector takes for speech.
_BEST = (-8, 5), (-4.8, 3)
_VETO = (-3.2, -1.4), (-10, 0)
_THRESHOLD = {"causal": 3.1, "offline": 3.0}
# In log-odds over that threshold:
_LATELY = 16  # frames
# From the best of those last frames to what it adds. With no hindsight, faint speech needs more.
_TRUST = {"causal": ((1.5, 3.5, 7), (0, 3.2, 4.6)), "offline": ((1.5, 3.5), (0, 3.2))}
_HALF_WEIGHT = -8.5  # where a frame's evidence counts half; buried speech must still guide a guess
_NO_SPEECH = -3  # under which a frame shows the background
_LEARNING_RATE, _SUBTRACTED = 0.1, 0.6  # of the background
_LEAST_RATE = 1e-4  # a lower one is not worth the work


class SpeechGate:
    """Replaces each frame's presence by a verdict on speech.

    With the context ``offline`` frames come out late, once the detector has heard what follows.
    """

    def __init__(self, context: Context) -> None:
        self._ahead = LOOK_AHEAD if context == "offline" else 0
        self._threshold, self._trust = _THRESHOLD[context], _TRUST[context]
        self._held: list[Observation] = []
        self._earlier = _no_frames(_NEARBY)  # before those that are held
        self._lately = np.zeros(_LATELY)

    def push(self, seen: Observation, *, last: bool) -> Observation:
        seen = Observation.joined([*self._held, seen])
        count = len(seen) if last else max(len(seen) - self._ahead, 0)
        self._held = [seen[count:]]
        if seen.speech is None or not count:
            return seen[:0]
        ahead = np.minimum(self._ahead, len(seen) - 1 - np.arange(count))
        detected = seen.speech[np.arange(count) + ahead, ahead]
        log_odds = (
            detected + self._networks_say(seen.presence, seen.speech[:, 0], count) - self._threshold
        )
        trust = self._after_speech(log_odds)
        if seen.wire_noise is not None:
            trust[seen.wire_noise[:count]] = 0
        return replace(seen[:count], presence=log_odds + trust)

    def _after_speech(self, log_odds: Array) -> Array:
        """The threshold is high so that no other sound passes it. Just after sure speech, the risk
        is rather to cut a talker off."""
        known = np.concatenate([self._lately, log_odds])
        self._lately = known[-_LATELY:]
        best = sliding_window_view(known[:-1], _LATELY).max(axis=1)
        return np.asarray(np.interp(best, *self._trust))

    def _networks_say(self, presence: Array, detected: Array, count: int) -> Array:
        """The network hears what the detector cannot: whether a sound has a place. It is also the
        part that adapts to a device's own noise."""
        later, known = min(self._ahead, _NEARBY), np.stack([presence, _sigmoid(detected)])
        padded = np.concatenate([self._earlier, known, _no_frames(later)], axis=1)
        self._earlier = padded[:, count : count + _NEARBY]
        nearby, weights = sliding_window_view(padded, _NEARBY + 1 + later, axis=1)[:, :count]
        mean = np.vecdot(nearby, weights) / (weights.sum(axis=1) + 1)
        return np.asarray(np.interp(nearby.max(axis=1), *_BEST) + np.interp(mean, *_VETO))


class Background:
    """Keeps other sounds out of the scores, or music would lead the track away in every pause.
    Where sound comes from while nobody talks, it goes on coming from while someone does."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._subtracted = np.zeros(shape, np.float32)

    def cleared(self, scores: Array, log_odds: Array) -> Array:
        """``log_odds`` are a `SpeechGate`'s."""
        cleared = np.empty_like(scores)
        for index, rate in enumerate((_LEARNING_RATE * _sigmoid(_NO_SPEECH - log_odds)).tolist()):
            np.subtract(scores[index], self._subtracted, out=cleared[index])
            if rate > _LEAST_RATE:
                self._subtracted += rate * (_SUBTRACTED * scores[index] - self._subtracted)
        cleared *= _sigmoid(log_odds - _HALF_WEIGHT).reshape(-1, *[1] * (scores.ndim - 1))
        return cleared


def _no_frames(count: int) -> Array:
    """Their presence and weight."""
    return np.tile([[_BEST[0][0]], [0.0]], count)


def _sigmoid(log_odds: Array) -> Array:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2, np.float32)
