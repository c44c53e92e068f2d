"""Where each time-frequency cell of a frame comes from.

A frame's evidence is mostly that of its loudest talker. Voices seldom share a cell, though, so a
fainter one still has some to itself.
"""

from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence.fusion import lag_blur
from pgcc.evidence.scorer import Frames
from pgcc.features.spectra import TINY, short_spectra
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions
from pgcc.geometry.pairing import Pairs

WINDOWS, COLUMNS = 3, 64  # a frame's cells are 32 ms by 125 Hz
SECTOR_DEG = 2 * AZIMUTH_STEP_DEG
SECTORS = 360 // SECTOR_DEG
VOTING_PAIRS = 15
_BINS = 4  # in a column
_LAYERS = 3
_FLOOR = 1e-7  # of a frame's mean power
_LEAST_CONTRAST = 0.01
_BATCH = 16  # frames whose fits stay in the processor's cache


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
        self._pairs, self._heard = pairs, np.unique(pairs)
        layers = _typical_layers(directions)
        arrivals = directions.arrivals[layers].reshape(_LAYERS * SECTORS, 2, -1).mean(axis=1).T
        radians = np.pi * (np.arange(COLUMNS) + (_BINS + 1) / (2 * _BINS)) / COLUMNS
        # A pair has no say at frequencies where its phase changes too fast for the grid.
        blur = np.array([lag_blur(directions, pair) for pair in pairs])
        say = np.exp(-0.5 * np.outer(radians, blur) ** 2)
        say /= np.maximum(say.sum(axis=1, keepdims=True), 1)
        first, second = np.transpose(pairs)
        phase = radians[:, None, None] * (arrivals[first] - arrivals[second])
        waves = np.stack([np.cos(phase), -np.sin(phase)], axis=2) * say[..., None, None]
        by_layer = waves.reshape(COLUMNS, -1, _LAYERS, SECTORS).transpose(2, 0, 1, 3)
        self._steering = np.ascontiguousarray(by_layer, np.float32)
        self._behind = directions.behind[layers, ::2]

    def cells(self, frames: Frames, usable: Array) -> tuple[Array, Array]:
        """From the ``(frames, microphones)`` that are usable: how far each sector is from fitting
        each cell best, as ``(frames, COLUMNS, WINDOWS, SECTORS)`` from 0 there to 1 in a mean one;
        and ``(frames, COLUMNS, WINDOWS, 5)``.

        Those are each cell's log power; its best fit, up to 1; by how much that tops the mean; its
        fit to no delay at all; and by how much the layer with the shortest delays fits less, which
        tells of elevation.
        """
        votes = np.empty((len(usable), COLUMNS, WINDOWS, SECTORS), np.float32)
        facts = np.empty((len(usable), COLUMNS, WINDOWS, 5), np.float32)
        gains = 2 * np.log(np.maximum(frames.span[:, self._heard], TINY)).mean(axis=1)
        for start in range(0, len(usable), _BATCH):
            some = slice(start, start + _BATCH)
            cross, level = self._cross_spectra(frames.levelled[some], usable[some])
            undelayed = cross[..., ::2].mean(axis=2).reshape(level.shape)
            best, contrast, lean = self._vote(cross, votes[some].swapaxes(0, 1))
            found = np.stack([level + gains[some, None], best, contrast, undelayed, lean], axis=-1)
            facts[some] = found.swapaxes(0, 1)
        return votes, facts

    def _cross_spectra(self, levelled: Array, usable: Array) -> tuple[Array, Array]:
        """The pairs' coherences as ``(COLUMNS, frames x WINDOWS, real and imaginary x pairs)``,
        and the log power as ``(COLUMNS, frames, WINDOWS)``."""
        count, first, second = len(levelled), *np.transpose(self._pairs)
        spectra = short_spectra(levelled, WINDOWS)[..., 1:]
        spectra = spectra.reshape(count, -1, WINDOWS, COLUMNS, _BINS).transpose(1, 4, 3, 0, 2)
        spectra = np.ascontiguousarray(spectra)
        power = np.square(np.abs(spectra)).sum(axis=1)
        power += _FLOOR * power.mean(axis=1).mean(axis=2)[:, None, :, None] + TINY
        conjugates, scale = spectra.conj(), 1 / np.sqrt(power)
        cross = np.stack([(spectra[i] * conjugates[j]).sum(axis=0) for i, j in self._pairs])
        cross *= scale[first] * scale[second]
        if not usable.all():
            both = (usable[:, first] & usable[:, second]).T
            cross *= (both / np.maximum(both.mean(axis=0), 1e-3))[:, None, :, None]
        by_cell = np.ascontiguousarray(cross.reshape(len(cross), -1).T).view(np.float32)
        level = np.log(power[self._heard]).mean(axis=0)
        return by_cell.reshape(COLUMNS, count * WINDOWS, -1), level

    def _vote(self, cross: Array, votes: Array) -> tuple[Array, Array, Array]:
        """Fills ``votes``, and gives each cell's best fit, contrast and lean."""
        fits = (cross @ self._steering).reshape(_LAYERS, -1, SECTORS)
        if self._behind.any():  # a mirror image would pass for a second talker
            fits = np.where(self._behind[:, None], fits.min(axis=(0, 2), keepdims=True), fits)
        highest = fits.max(axis=0)
        at_best = fits[:, np.arange(len(highest)), highest.argmax(axis=1)]
        best = at_best.max(axis=0)
        contrast = best - highest @ np.full(SECTORS, 1 / SECTORS, np.float32)
        scale = 1 / (contrast + _LEAST_CONTRAST)
        np.subtract(best[:, None], highest, out=highest)
        highest *= scale[:, None]
        np.minimum(highest.reshape(votes.shape), 1, out=votes)
        lean, by_cell = (at_best[1] - at_best[0]) * scale, votes.shape[:3]
        return best.reshape(by_cell), contrast.reshape(by_cell), lean.reshape(by_cell)


voting_for = lru_cache(maxsize=4)(Voting)
