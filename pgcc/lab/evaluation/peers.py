"""pyroomacoustics' direction finders, as baselines for the array scenarios."""

import numpy as np
import pyroomacoustics as pra
from scipy import signal

from pgcc._types import Array

ALGORITHMS = {"srp-phat": "SRP", "normmusic": "NormMUSIC"}
_WINDOW_S = 0.016
_BAND_HZ = (300, 7000)


class Peer:
    def __init__(self, name: str, mics_m: Array, sample_rate: int, speed_of_sound: float) -> None:
        self._window = 2 * round(_WINDOW_S * sample_rate / 2)
        self._band = [_BAND_HZ[0], min(_BAND_HZ[1], 0.45 * sample_rate)]
        level = (mics_m - mics_m.mean(axis=0))[:, :2].T
        self._finder = pra.doa.algorithms[ALGORITHMS[name]](
            level, sample_rate, self._window, c=speed_of_sound, n_grid=360
        )

    def azimuth_deg(self, audio: Array) -> float:
        """One answer for ``(samples, microphones)``."""
        *_, spectra = signal.stft(audio.T, nperseg=self._window, boundary=None, padded=False)
        self._finder.locate_sources(spectra, freq_range=self._band)
        return float(np.degrees(self._finder.grid.azimuth[np.argmax(self._finder.grid.values)]))
