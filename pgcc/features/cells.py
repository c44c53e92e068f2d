"""What our network is fed: a frame's time-frequency cells, and the geometry of the pair.

The spectrum is cut into 64 columns of 125 Hz. A column has 22 cells: 7 short windows of 2 bins,
which resolve onsets, and 8 bins of the whole frame, which resolve harmonics. Nothing in
``cues`` changes with gain or when the channels are swapped.
"""

import math

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import TINY, cross_spectrum, short_spectra, spectrum, taper
from pgcc.geometry.pair import FRAME_LENGTH, Pair

COLUMNS, BANDS = 64, 8
WINDOWS = 7  # of 256 samples
SHORT_BINS, LONG_BINS = 2, 8  # in a column
SHORT = WINDOWS * SHORT_BINS
CELLS = SHORT + LONG_BINS
CUES = 96
_FLOOR = 1e-8  # of the mean cross power; below it a cell holds only leakage


def spectra(frames: Array) -> Array:
    """Levelled ``(frames, channels, 1024)`` to complex ``(frames, channels, CELLS, COLUMNS)``."""
    lead = frames.shape[:2]
    short = short_spectra(frames, WINDOWS)[..., 1:]
    long = spectrum(frames * taper(FRAME_LENGTH, 0.5))[..., 1:]
    cells = np.empty((*lead, CELLS, COLUMNS), np.complex64)
    for offset in range(SHORT_BINS):
        cells[:, :, offset:SHORT:SHORT_BINS] = short[..., offset::SHORT_BINS]
    cells[:, :, SHORT:] = long.reshape(*lead, COLUMNS, LONG_BINS).swapaxes(-1, -2)
    return cells


def _mean(values: Array, *axes: int) -> Array:
    """`np.mean` less its overhead, which shows when a stream brings one frame at a time."""
    total: Array = np.add.reduce(values, axes, keepdims=True)
    return total / (values.size // total.size)


def phases(cells: Array, size: Array) -> tuple[Array, Array, Array]:
    """A pair's `spectra` and their sizes to each cell's cosine and sine, and its cross power."""
    power = size[:, 0] * size[:, 1]
    power += _FLOOR * _mean(power, 1, 2) + TINY
    cross = cross_spectrum(cells)
    return cross.real / power, cross.imag / power, power


def frame_inputs(cells: Array) -> dict[str, Array]:
    """A pair's `spectra` to the phase of each cell, and the cues to how far it can be trusted."""
    size = np.abs(cells)
    real, imag, power = phases(cells, size)
    mean_real, mean_imag = _mean(real, 1), _mean(imag, 1)

    def agreement(first: slice, second: slice) -> Array:  # the cosine between two cells' phases
        return np.asarray(real[:, first] * real[:, second] + imag[:, first] * imag[:, second])

    level = np.log(power)
    level -= _mean(level, 1, 2)
    size /= _mean(size, 2, 3) + TINY
    cues = [
        level * np.float32(0.4),
        np.abs(size[:, 0] - size[:, 1]) / (0.5 * (size[:, 0] + size[:, 1]) + TINY),
        real * (2 * mean_real) + imag * (2 * mean_imag),
        agreement(slice(0, SHORT - SHORT_BINS), slice(SHORT_BINS, SHORT)),  # the next window
        agreement(slice(0, SHORT, 2), slice(1, SHORT, 2)),  # the next bin
        agreement(slice(SHORT, -1), slice(SHORT + 1, None)),
        mean_real,
        np.abs(mean_imag),
        mean_real**2 + mean_imag**2,
        level.max(axis=1, keepdims=True) * np.float32(0.2),
    ]
    return {"cues": np.concatenate(cues, axis=1), "real": real, "imag": imag}


def scored_lags(pair: Pair, limit: float | None = None) -> Array:
    """The half-sample lags that the network scores: a little past ``limit``, which is by default
    what the spacing allows."""
    reach = math.ceil(2 * (limit or pair.max_lag)) + 2
    return np.arange(-reach, reach + 1) / 2


def _size(pair: Pair) -> float:
    return math.log(pair.max_lag / 6)


def places(pair: Pair, limit: float | None = None) -> Array:
    """Where each of the `scored_lags` lies in the pair's range."""
    lags, reach = scored_lags(pair, limit), pair.max_lag
    inside = np.tanh((reach - np.abs(lags)) / 2)
    columns = np.clip(lags / reach, -2, 2), np.tanh(lags / 2), inside, _size(pair) + 0 * lags
    return np.stack(columns, axis=1, dtype=np.float32)


def pair_inputs(pair: Pair, limit: float | None = None) -> dict[str, Array]:
    """The inputs that depend on the spacing alone, for the same `scored_lags`."""
    lags, reach = scored_lags(pair, limit), pair.max_lag

    def steering(bins: int) -> Array:  # (BANDS, real and imaginary x bins x columns, lags)
        cycles = np.arange(1, bins * COLUMNS + 1) / (2 * bins * COLUMNS)
        phase = (
            2 * np.pi * cycles.reshape(BANDS, -1, bins).swapaxes(1, 2).reshape(BANDS, -1, 1) * lags
        )
        return np.concatenate([np.cos(phase), -np.sin(phase)], axis=1)

    scale = _size(pair)
    cycles = (np.arange(COLUMNS) + 0.5) / (2 * COLUMNS)
    inputs = {
        "short_steering": steering(SHORT_BINS),
        "long_steering": steering(LONG_BINS),
        # A diffuse field's coherence, the share of phases that a source can make, and the size.
        "columns": np.stack(
            [np.sinc(2 * cycles * reach), np.minimum(2 * cycles * reach, 1), scale + 0 * cycles]
        ),
        "places": places(pair, limit),
    }
    return {name: value.astype(np.float32) for name, value in inputs.items()}
