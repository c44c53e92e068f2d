"""A Bayes filter and smoother over any grid: lags, directions, or speech and no speech."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.tracking.motion import Motion

_CHUNK, _LOOK_AHEAD = 768, 256  # frames; jumps make evidence from further off worthless
_LEAST_LOG_LIKELIHOOD = -40  # keeps every product clear of float32's slow subnormal range


def _normalised(beliefs: Array) -> Array:
    """In place."""
    beliefs /= beliefs.sum(axis=tuple(range(1, beliefs.ndim)), keepdims=True)
    return beliefs


def _mixed(changes: Array, by_gait: Array) -> Array:
    return np.asarray(changes.dot(by_gait.reshape(len(changes), -1)).reshape(by_gait.shape))


class Tracker:
    """Log-likelihoods ``(frames, *grid)`` in, posteriors out.

    With the context ``offline`` they come out late, in chunks that do not depend on the sizes of
    the pushes, so that memory stays bounded.
    """

    def __init__(self, motion: Motion, context: Context) -> None:
        self._motion, self._context = motion, context
        self._prior = motion.prior.astype(np.float32)
        self._odds = np.float32(motion.jump / (1 - motion.jump))
        self._changes = motion.changes.astype(np.float32)
        self._start = np.multiply.outer(motion.gaits, motion.prior).astype(np.float32)
        self._belief = self._start  # (gaits, *grid)
        self._likelihoods: list[Array] = []
        self._beliefs: list[Array] = []

    def push(self, scores: Array, *, last: bool = False) -> Array:
        best = scores.max(axis=tuple(range(1, scores.ndim)), keepdims=True)
        likelihoods = np.subtract(scores, best, dtype=np.float32)
        np.exp(np.maximum(likelihoods, _LEAST_LOG_LIKELIHOOD, out=likelihoods), out=likelihoods)
        if self._context == "frame":
            return _normalised(likelihoods * self._prior)
        beliefs = self._forward(likelihoods)
        if self._context == "causal":
            return np.asarray(beliefs.sum(axis=1))
        self._likelihoods += list(likelihoods)
        self._beliefs += list(beliefs)
        done = [likelihoods[:0]]
        while len(self._beliefs) >= _CHUNK + _LOOK_AHEAD:
            done.append(self._smoothed(_CHUNK))
        if last and self._beliefs:
            done.append(self._smoothed(len(self._beliefs)))
        return np.concatenate(done)

    def _forward(self, likelihoods: Array) -> Array:
        beliefs, belief = np.empty((len(likelihoods), *self._start.shape), np.float32), self._belief
        drift, arrivals, changes = self._motion.drift, self._odds * self._start, self._changes.T
        ones = np.ones_like(belief)
        for index, likelihood in enumerate(likelihoods):
            belief = _mixed(changes, belief)
            belief = drift.forward(belief) if drift else belief
            belief = np.add(belief, arrivals, out=beliefs[index])
            belief *= likelihood
            belief *= 1 / np.vdot(belief, ones)  # far quicker than `sum`
        self._belief = belief.copy()
        return beliefs

    def _smoothed(self, count: int) -> Array:
        """Take the first ``count`` held frames, with what the later ones say about them."""
        held, drift = self._beliefs[: count + _LOOK_AHEAD], self._motion.drift
        posteriors = np.empty((count, *self._prior.shape), np.float32)
        future = np.ones_like(self._start)
        for index in reversed(range(len(held))):
            if index < count:
                np.add.reduce(held[index] * future, out=posteriors[index])
            future *= self._likelihoods[index]
            future *= 1 / np.vdot(future, self._start)
            future = _mixed(self._changes, drift.backward(future) if drift else future)
            future += self._odds
        del self._beliefs[:count], self._likelihoods[:count]
        return _normalised(posteriors)
