"""What our network is fed: a frame's time-frequency cells, and the geometry of the pair.

The spectrum is cut into 64 columns of 125 Hz. A column has 22 cells: 7 short windows of 2 bins,
which resolve onsets, and 8 bins of the whole frame, which resolve harmonics. Nothing in
``cues`` changes with gain or when the channels are swapped.

The cues come by column. The phases, which every pair of an array needs, stay in the order in which
the FFT gives them, since that is also the order in which they are steered.
"""

import math
from collections.abc import Container, Sequence

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import TINY, short_spectra, spectrum, taper
from pgcc.geometry.pair import FRAME_LENGTH, Pair

COLUMNS, BANDS = 64, 8
WINDOWS = 7  # of 256 samples
SHORT_BINS, LONG_BINS = 2, 8  # in a column
SHORT = WINDOWS * SHORT_BINS
CELLS = SHORT + LONG_BINS
CUES = 96
_IN_WINDOWS = SHORT * COLUMNS
_FLOOR = 1e-8  # of the mean power; below it a cell holds only leakage


def spectra(frames: Array) -> tuple[Array, Array]:
    """Levelled ``(frames, channels, 1024)`` to each cell's phase, as a complex number of about unit
    size, and its size: ``(frames, channels, cells)``, window by window and then the whole frame."""
    short = short_spectra(frames, WINDOWS)[..., 1:]
    cells = np.empty((*frames.shape[:2], CELLS * COLUMNS), np.complex64)
    cells.reshape(*frames.shape[:2], -1, short.shape[-1])[:, :, :WINDOWS] = short
    cells[..., _IN_WINDOWS:] = spectrum(frames * taper(FRAME_LENGTH, 0.5))[..., 1:]
    size = np.square(np.abs(cells))
    size += _FLOOR * _mean(size, 2) + TINY
    cells *= 1 / np.sqrt(size, out=size)
    return cells, size


def phases(cells: Array, pairs: Sequence[tuple[int, int]]) -> dict[str, Array]:
    """The cosine and sine of each cell's phase difference. The pairs' frames follow one another."""
    short = np.empty((len(pairs), len(cells), _IN_WINDOWS), np.complex64)
    long = np.empty((len(pairs), len(cells), LONG_BINS * COLUMNS), np.complex64)
    conjugates = {second: cells[:, second].conj() for second in {second for _, second in pairs}}
    for index, (first, second) in enumerate(pairs):
        for out, part in ((short, np.s_[:_IN_WINDOWS]), (long, np.s_[_IN_WINDOWS:])):
            np.multiply(cells[:, first, part], conjugates[second][:, part], out=out[index])
    rows = len(pairs) * len(cells)
    return {
        "short": short.view(np.float32).reshape(rows, WINDOWS, -1),
        "long": long.view(np.float32).reshape(rows, -1),
    }


def _by_column(short: Array, long: Array) -> Array:
    """A value for each cell to ``(frames, CELLS, COLUMNS)``."""
    columns = np.empty((len(short), CELLS, COLUMNS), np.float32)
    short = short.reshape(len(short), WINDOWS, -1)
    for offset in range(SHORT_BINS):
        columns[:, offset:SHORT:SHORT_BINS] = short[..., offset::SHORT_BINS]
    columns[:, SHORT:] = long.reshape(-1, COLUMNS, LONG_BINS).swapaxes(1, 2)
    return columns


def phases_by_column(short: Array, long: Array) -> tuple[Array, Array]:
    """The cosines and the sines of `phases`."""
    real, imag = (_by_column(short[..., part::2], long[..., part::2]) for part in range(2))
    return real, imag


def _mean(values: Array, *axes: int) -> Array:
    """`np.mean` less its overhead, which shows when a stream brings one frame at a time."""
    total: Array = np.add.reduce(values, axes, keepdims=True)
    return total / (values.size // total.size)


def cues(short: Array, long: Array, size: Array) -> Array:
    """How far each cell can be trusted, from one pair's `phases` and its channels' sizes."""
    real, imag = phases_by_column(short, long)
    mean_real, mean_imag = _mean(real, 1), _mean(imag, 1)

    def agreement(first: slice, second: slice) -> Array:  # the cosine between two cells' phases
        return np.asarray(real[:, first] * real[:, second] + imag[:, first] * imag[:, second])

    level = np.log(size[:, 0] * size[:, 1])
    level -= _mean(level, 1)
    first, second = (size * (1 / _mean(size, 2))).swapaxes(0, 1)
    level, imbalance = (
        _by_column(each[:, :_IN_WINDOWS], each[:, _IN_WINDOWS:])
        for each in (level, np.abs(first - second) / (0.5 * (first + second)))
    )
    rows = [
        level * np.float32(0.4),
        imbalance,
        real * (2 * mean_real) + imag * (2 * mean_imag),
        agreement(slice(0, SHORT - SHORT_BINS), slice(SHORT_BINS, SHORT)),  # the next window
        agreement(slice(0, SHORT, 2), slice(1, SHORT, 2)),  # the next bin
        agreement(slice(SHORT, -1), slice(SHORT + 1, None)),
        mean_real,
        np.abs(mean_imag),
        mean_real**2 + mean_imag**2,
        level.max(axis=1, keepdims=True) * np.float32(0.2),
    ]
    return np.concatenate(rows, axis=1)


def frame_inputs(frames: Array) -> dict[str, Array]:
    """Of a pair's levelled frames."""
    cells, size = spectra(frames)
    own = phases(cells, [(0, 1)])
    return {"cues": cues(**own, size=size), **own}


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

    def steering(bins: int) -> Array:  # (BANDS, frequencies x real and imaginary, lags)
        cycles = np.arange(1, bins * COLUMNS + 1) / (2 * bins * COLUMNS)
        phase = 2 * np.pi * np.outer(cycles, lags)
        return np.stack([np.cos(phase), -np.sin(phase)], axis=1).reshape(BANDS, -1, len(lags))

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


def laid_out_for(names: Container[str], inputs: dict[str, Array]) -> dict[str, Array]:
    """For a model with inputs of these names. One of 0.1.0 takes the phases by column."""
    if "real" not in names:
        return inputs
    found = dict(inputs)
    found["real"], found["imag"] = phases_by_column(found.pop("short"), found.pop("long"))
    for name in ("short_steering", "long_steering"):
        shape = found[name].shape
        by_cell = found[name].reshape(BANDS, COLUMNS // BANDS, -1, 2, shape[-1])
        found[name] = by_cell.swapaxes(1, 3).reshape(shape)
    return found
