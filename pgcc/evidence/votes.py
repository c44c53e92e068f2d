"""Where each time-frequency cell of a frame comes from.

A frame's evidence is mostly that of its loudest talker. Voices seldom share a cell, though, so a
fainter one still has some to itself.
"""

from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence.fusion import lag_blur
from pgcc.features.spectra import TINY, levelled, short_spectra
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions
from pgcc.geometry.pairing import Pairs

WINDOWS, COLUMNS = 3, 64  # a frame's cells are 32 ms by 125 Hz
SECTOR_DEG = 2 * AZIMUTH_STEP_DEG
SECTORS = 360 // SECTOR_DEG
_BINS = 4  # in a column
_LAYERS = 3
_FLOOR = 1e-7  # of a frame's mean power


def _typical_layers(directions: Directions) -> list[int]:
    """The few layers of the grid that best stand in for all, from the shortest delays up."""
    arrivals, weights = directions.arrivals[:, ::6], directions.prior.sum(axis=1)
    apart = (arrivals - arrivals[:, None]).std(axis=(2, 3))
    chosen, nearest = [], np.full(len(weights), np.inf)
    for _ in range(_LAYERS):
        chosen.append(int((np.minimum(apart, nearest) @ weights).argmin()))
        nearest = np.minimum(nearest, apart[chosen[-1]])
    return sorted(chosen, key=lambda layer: arrivals[layer].std())


class Voting:
    def __init__(self, directions: Directions, pairs: Pairs) -> None:
        self._first, self._second = np.transpose(pairs)
        self._heard = np.unique(pairs)
        layers = _typical_layers(directions)
        arrivals = directions.arrivals[layers].reshape(_LAYERS * SECTORS, 2, -1).mean(axis=1).T
        radians = np.pi * np.arange(1, COLUMNS * _BINS + 1) / (COLUMNS * _BINS)
        # A pair has no say at frequencies where its phase changes too fast for the grid.
        blur = np.array([lag_blur(directions, pair) for pair in pairs])
        say = np.exp(-0.5 * np.outer(radians, blur) ** 2)
        say /= np.maximum(say.sum(axis=1, keepdims=True), 1)
        lags = (arrivals[self._first] - arrivals[self._second]).astype(np.float32)
        phase = radians.astype(np.float32)[:, None, None] * lags
        waves = np.stack([np.cos(phase), -np.sin(phase)], axis=2)
        waves *= say.astype(np.float32)[..., None, None]
        self._steering = waves.reshape(COLUMNS, -1, _LAYERS * SECTORS)
        self._behind = directions.behind[layers, ::2].ravel()

    def cells(self, frames: Array, usable: Array) -> tuple[Array, Array]:
        """From the ``(frames, pairs)`` that are usable: how well each sector fits each cell, as
        ``(frames, COLUMNS, WINDOWS, SECTORS)`` from -1 to 1; and ``(frames, COLUMNS, WINDOWS, 4)``.

        Those are each cell's log power; its best fit; its fit to no delay at all; and by how much
        the layer with the shortest delays fits less, which tells of elevation.
        """
        count, span = len(frames), np.ptp(frames, axis=-1)
        spectra = short_spectra(levelled(frames, span), WINDOWS)[..., 1:]
        spectra = spectra.reshape(count, -1, WINDOWS, COLUMNS, _BINS).transpose(3, 0, 2, 4, 1)
        spectra = np.ascontiguousarray(spectra)
        power = np.einsum("...bm->...m", spectra.real**2 + spectra.imag**2)
        power += _FLOOR * power.mean(axis=(0, 2), keepdims=True) + TINY
        spectra *= (1 / np.sqrt(power))[..., None, :]
        cross = np.take(spectra, self._first, -1) * np.take(spectra, self._second, -1).conj()
        if not usable.all():
            share = usable / np.maximum(usable.mean(axis=1, keepdims=True), 1e-3)
            cross *= share.astype(np.float32)[:, None, None]

        fits = cross.view(np.float32).reshape(COLUMNS, count * WINDOWS, -1) @ self._steering
        if self._behind.any():  # a mirror image would pass for a second talker
            fits = np.where(self._behind, fits.min(axis=2, keepdims=True), fits)
        fits = fits.reshape(COLUMNS, count, WINDOWS, _LAYERS, SECTORS)
        votes = fits.max(axis=3)
        at_best = np.take_along_axis(fits, votes.argmax(axis=3)[..., None, None], axis=4)[..., 0]
        logs = np.log(power) + 2 * np.log(np.maximum(span, TINY), dtype=np.float32)[:, None]
        undelayed = np.einsum("...bp->...", cross.real) / len(self._first)
        level, lean = logs[..., self._heard].mean(axis=-1), at_best[..., 1] - at_best[..., 0]
        facts = np.stack([level, at_best.max(axis=-1), undelayed, lean], axis=-1)
        return votes.swapaxes(0, 1), facts.swapaxes(0, 1)


voting_for = lru_cache(maxsize=4)(Voting)
