"""Whether resampling took the sound away."""

import numpy as np

from pgcc._types import Array

_STRIDE = 7  # a share of the samples tells the power well enough
_DENSER = 2  # white noise has as much power in each hertz above the band as within it


class _Variance:
    def __init__(self) -> None:
        self._seen, self._sums = 0, np.zeros(3)

    def add(self, signal: Array) -> None:
        some = signal[-self._seen % _STRIDE :: _STRIDE].astype(float)
        self._seen += len(signal)
        self._sums += len(some), some.sum(), some @ some

    @property
    def value(self) -> float:
        _, mean, power = self._sums / max(self._sums[0], 1)
        return float(power - mean**2)


class BandMeter:
    """Compares the first channel's power before and after resampling."""

    def __init__(self, sample_rate: float, target_rate: int) -> None:
        self._widths = sample_rate / target_rate - 1  # of the band that is lost, in those kept
        self._before, self._after = _Variance(), _Variance()

    def add(self, before: Array, after: Array) -> None:
        self._before.add(before[:, 0])
        self._after.add(after[:, 0])

    @property
    def mostly_lost(self) -> bool:
        kept = self._after.value
        return self._before.value - kept > max(_DENSER * self._widths, 1) * kept > 0
