"""A Bayes filter and smoother over any grid: lags, directions, or speech and no speech."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.tracking.motion import Motion

_CHUNK, _LOOK_AHEAD = 768, 256  # frames; jumps make evidence from further off worthless
_LEAST_LOG_LIKELIHOOD = -40  # keeps every product clear of float32's slow subnormal range


def _normalised(beliefs: Array) -> Array:
    """In place."""
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    return beliefs


class Tracker:
    """Log-likelihoods ``(frames, *grid)`` in, posteriors out.

    With the context ``offline`` they come out late, in chunks that do not depend on the sizes of
    the pushes, so that memory stays bounded.
    """

    def __init__(self, motion: Motion, context: Context) -> None:
        self._context, self._shape = context, motion.prior.shape
        self._prior = motion.prior.astype(np.float32).ravel()
        self._odds = np.float32(motion.jump / (1 - motion.jump))
        self._changes = motion.changes.astype(np.float32)
        self._on, self._back = (
            motion.drift.mover(backward=backward) if motion.drift else np.asarray
            for backward in (False, True)
        )
        self._start = np.outer(motion.gaits, motion.prior).astype(np.float32)
        self._belief = self._start  # (gaits, size of the grid)
        self._likelihoods: list[Array] = []
        self._beliefs: list[Array] = []

    def push(self, scores: Array, *, last: bool = False) -> Array:
        scores = scores.reshape(len(scores), self._prior.size)
        likelihoods = np.subtract(scores, scores.max(axis=1, keepdims=True), dtype=np.float32)
        np.exp(np.maximum(likelihoods, _LEAST_LOG_LIKELIHOOD, out=likelihoods), out=likelihoods)
        return self._posteriors(likelihoods, last).reshape(-1, *self._shape)

    def _posteriors(self, likelihoods: Array, last: bool) -> Array:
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
        arrivals, changes = self._odds * self._start, np.ascontiguousarray(self._changes.T)
        ones = np.ones_like(belief)
        for likelihood, place in zip(likelihoods, beliefs, strict=True):
            belief = np.add(self._on(changes.dot(belief)), arrivals, out=place)
            belief *= likelihood
            belief *= 1 / np.vdot(belief, ones)  # far quicker than `sum`
        self._belief = belief.copy()
        return beliefs

    def _smoothed(self, count: int) -> Array:
        """Take the first ``count`` held frames, with what the later ones say about them."""
        held = self._beliefs[: count + _LOOK_AHEAD]
        posteriors = np.empty((count, self._prior.size), np.float32)
        future, any_gait = np.ones_like(self._start), np.ones(len(self._start), np.float32)
        for index in reversed(range(len(held))):
            if index < count:
                any_gait.dot(held[index] * future, out=posteriors[index])
            future *= self._likelihoods[index]
            future = (self._changes / np.vdot(future, self._start)) @ self._back(future)
            future += self._odds
        del self._beliefs[:count], self._likelihoods[:count]
        return _normalised(posteriors)
