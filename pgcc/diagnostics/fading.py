"""Sums over time that forget."""

from functools import lru_cache

import numpy as np

from pgcc._types import Array

_SPELL_MEMORY, _SPELL = 0.98, 30  # the faded count that 46 frames in a row reach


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


class Spells:
    """Notes which of some flags were ever raised for about three seconds on end.

    A count would not do for a fault that is only inferred: in a long recording, accidents add up.
    """

    def __init__(self, columns: int) -> None:
        self._sums = FadingSum(_SPELL_MEMORY)
        self._started = False
        self.seen = np.zeros(columns, bool)

    def add(self, flags: Array) -> None:
        """``flags`` is ``(frames, columns)``."""
        self._started |= bool(flags.any())
        if self._started:
            self.seen |= self._sums.push(flags.astype(np.float32))[0].max(axis=0) > _SPELL
