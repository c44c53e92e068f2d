"""Sums over time that forget."""

from functools import lru_cache

import numpy as np

from pgcc._types import Array

_BATCH = 48  # frames that are summed at a time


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
        sums = np.empty(values.shape, np.result_type(values, np.float32))
        for start in range(0, len(values), _BATCH):
            some, own = values[start : start + _BATCH], sums[start : start + _BATCH]
            before = np.zeros_like(some[:1]) if self._sum is None else self._sum
            np.matmul(_weights(len(some), self._memory), np.concatenate([before, some]), out=own)
            self._sum = own[-1:].copy()
        seen = self._frames + np.arange(1, len(values) + 1)
        self._frames += len(values)
        return sums, np.sqrt((1 - self._memory ** (2 * seen)) / (1 - self._memory**2))

    def around(self, values: Array) -> Array:
        """The sums of `push`, to which the later of these frames add as the earlier ones do."""
        later = FadingSum(self._memory).push(values[::-1])[0][::-1]
        return np.asarray(self.push(values)[0] + later - values)
