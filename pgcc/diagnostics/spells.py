"""Faults that last."""

import numpy as np

from pgcc._types import Array
from pgcc.features.fading import FadingSum

_SPELL_MEMORY, _SPELL = 0.98, 30  # the faded count that 46 frames in a row reach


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
