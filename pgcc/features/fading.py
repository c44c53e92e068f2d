"""Sums over time that forget."""

from functools import lru_cache

import numpy as np

from pgcc._types import Array


@lru_cache
def _weights(frames: int, memory: float) -> Array:
    """Carries an old sum and these frames to the faded sum after each frame."""
    age = np.arange(1, frames + 1)[:, None] - np.arange(frames + 1)
    return np.asarray(np.where(age >= 0, memory ** np.abs(age), 0), np.float32)


class FadingSum:
    """A running sum in which a frame's weight is multiplied by ``memory`` at each later one."""

    def __init__(self, memory: float) -> None:
        self._memory, self._frames = memory, 0
        self._sum: Array | None = None

    def push(self, values: Array) -> tuple[Array, Array]:
        """The sum after each of ``(frames, columns)``, and the spread that unit noise gives it."""
        before = np.zeros_like(values[:1]) if self._sum is None else self._sum
        sums = _weights(len(values), self._memory) @ np.concatenate([before, values])
        seen = self._frames + np.arange(1, len(values) + 1)
        self._sum, self._frames = sums[-1:], int(seen[-1])
        return sums, np.sqrt((1 - self._memory ** (2 * seen)) / (1 - self._memory**2))
