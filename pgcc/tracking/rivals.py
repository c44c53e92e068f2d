"""How far off a tracked answer may be because a reflection rivals it.

A reflection misleads every frame alike, so the posterior settles on the higher of two peaks however
small its lead. The lower one still shows in the frames' scores, always as far from the answer.
"""

import numpy as np

from pgcc._types import Array, Context
from pgcc.features.fading import FadingSum
from pgcc.tracking.posterior import windows

# Tuned on validation speakers and rooms.
_MEMORY = 0.96
# The chance that a rival is the talker, by its height as a share of the answer's.
_CHANCES = (0.35, 0.5, 0.65, 0.85), (0, 0.04, 0.22, 0.5)
LOBE = 1.2  # samples; further from the answer, a shoulder is a rival too


class Rivals:
    """Scores in; out, as late as a `Tracker`'s posteriors, a spread in steps of the last axis, and
    the side on which the rival lies: 1, -1, or 0 for none."""

    def __init__(self, context: Context, points: int, lobe: float, *, circular: bool) -> None:
        """``lobe`` is `LOBE` in steps."""
        self._context, self._circular = context, circular
        reach = points // 2 if circular else points - 1
        self._offsets = np.arange(-reach, reach + 1)
        self._apart = np.abs(self._offsets[1:-1]) > lobe
        self._sums, self._held = FadingSum(_MEMORY), np.empty((0, points), np.float32)

    def push(self, scores: Array, posterior: Array) -> tuple[Array, Array]:
        if self._context == "frame":
            return np.zeros(len(posterior)), np.zeros(len(posterior))
        if scores.ndim == 3:
            scores, posterior = scores.max(axis=1), posterior.sum(axis=1)
        scores, self._held = np.split(np.concatenate([self._held, scores]), [len(posterior)])
        if not len(scores):
            return np.zeros(0), np.zeros(0)
        around = self._around(scores - scores.mean(axis=1, keepdims=True), posterior.argmax(axis=1))
        offline = self._context == "offline"
        sums = self._sums.around(around) if offline else self._sums.push(around)[0]

        own = np.maximum(sums[:, len(self._offsets) // 2, None], 1e-6)
        inner = sums[:, 1:-1]
        is_peak = (inner > sums[:, :-2]) & (inner > sums[:, 2:])
        rivals = (is_peak | self._apart) & (inner > _CHANCES[0][0] * own)
        chance = np.zeros_like(inner)
        chance[rivals] = np.interp((inner / own)[rivals], *_CHANCES)
        offsets = self._offsets[1:-1].astype(np.float32)
        side = np.sign((chance * (is_peak & self._apart)) @ np.sign(offsets))
        return np.sqrt((chance * offsets**2).max(axis=1)), side

    def _around(self, scores: Array, answers: Array) -> Array:
        """Each frame's scores by their distance from its answer, so that a walk, or a change of
        talker, makes no second peak. Past the grid's ends they are zero."""
        reach = len(self._offsets) // 2
        beyond = np.zeros((len(scores), reach), np.float32)
        ends = (scores[:, -reach:], scores[:, :reach]) if self._circular else (beyond, beyond)
        padded = np.concatenate([ends[0], scores, ends[1]], axis=1, dtype=np.float32)
        return windows(padded, answers, len(self._offsets))
