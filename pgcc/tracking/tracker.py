"""A Bayes filter and smoother over any grid: lags, directions, or speech and no speech."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.tracking.motion import Motion

_CHUNK, _LOOK_AHEAD = 768, 256  # frames; jumps make evidence from further off worthless
_LEAST_LOG_LIKELIHOOD = -40  # keeps every product clear of float32's slow subnormal range


def _normalised(beliefs: Array) -> Array:
    return np.asarray(beliefs / beliefs.sum(axis=tuple(range(1, beliefs.ndim)), keepdims=True))


class Tracker:
    """Log-likelihoods ``(frames, *grid)`` in, posteriors out.

    With the context ``offline`` they come out late, in chunks that do not depend on the sizes of
    the pushes, so that memory stays bounded.
    """

    def __init__(self, motion: Motion, context: Context) -> None:
        self._motion, self._context = motion, context
        self._prior = motion.prior.astype(np.float32)
        self._odds = np.float32(motion.jump / (1 - motion.jump))
        self._belief = self._prior
        self._likelihoods: list[Array] = []
        self._beliefs: list[Array] = []

    def push(self, scores: Array, *, last: bool = False) -> Array:
        best = scores.max(axis=tuple(range(1, scores.ndim)), keepdims=True)
        likelihoods = np.exp(np.maximum(scores - best, _LEAST_LOG_LIKELIHOOD), dtype=np.float32)
        if self._context == "frame":
            return _normalised(likelihoods * self._prior)
        beliefs = self._forward(likelihoods)
        if self._context == "causal":
            return beliefs
        self._likelihoods += list(likelihoods)
        self._beliefs += list(beliefs)
        done = [beliefs[:0]]
        while len(self._beliefs) >= _CHUNK + _LOOK_AHEAD:
            done.append(self._smoothed(_CHUNK))
        if last and self._beliefs:
            done.append(self._smoothed(len(self._beliefs)))
        return np.concatenate(done)

    def _forward(self, likelihoods: Array) -> Array:
        beliefs, belief = np.empty_like(likelihoods), self._belief
        drifted, arrivals = self._motion.drifted, self._odds * self._prior
        for index, likelihood in enumerate(likelihoods):
            belief = drifted(belief)
            belief += arrivals
            total = np.vdot(belief, likelihood)
            belief = np.multiply(belief, likelihood, out=beliefs[index])
            belief /= total
        self._belief = belief.copy()
        return beliefs

    def _smoothed(self, count: int) -> Array:
        """Take the first ``count`` held frames, with what the later ones say about them."""
        posteriors = np.array(self._beliefs[: count + _LOOK_AHEAD])
        future = np.ones_like(self._prior)
        for index in range(len(posteriors) - 1, 0, -1):
            future *= self._likelihoods[index]
            future /= np.vdot(future, self._prior)
            future = self._motion.drifted(future)
            future += self._odds
            posteriors[index - 1] *= future
        del self._beliefs[:count], self._likelihoods[:count]
        return _normalised(posteriors[:count])
