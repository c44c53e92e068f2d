"""A source that may move, as an array hears it in a shoebox with Sabine's absorption."""

import math
from dataclasses import dataclass

import numpy as np
import pyroomacoustics as pra
from scipy import fft

from pgcc._types import Array
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE, SPEED_OF_SOUND
from pgcc.lab.rooms import acoustics

_EARLY_ORDER = 5  # these reflections follow a walker from frame to frame
_LATE_STEP_M = 1  # and the others from metre to metre
_FEW_IMAGES = 5000  # that stand in for the late ones in a quick room
_KEPT_IMAGES = 2400  # of those: the lowest orders, which are loud, all stay as they are
_QUICK_ORDER = 48


@dataclass(frozen=True)
class Shoebox:
    size_m: Array
    rt60_s: float
    mics_m: Array
    quick: bool = False  # whether a random sample of the late images stands in for them all

    def heard(self, dry: Array, path_m: Array, rng: np.random.Generator) -> Array:
        """``(samples, microphones)`` of a source at ``(frames, 3)`` places. It is in step with
        ``dry`` at the source, so arrives late by its travel time."""
        absorption, order = pra.inverse_sabine(self.rt60_s, self.size_m, SPEED_OF_SOUND)
        cells = acoustics.lattice(min(order, _QUICK_ORDER) if self.quick else order)
        early = acoustics.image_count(_EARLY_ORDER)
        late, scale = cells[:, early:], np.ones(1, np.float32)
        if self.quick and late.shape[1] > _FEW_IMAGES:
            late, scale = _sampled(late, rng)
        reflection = np.float32(math.sqrt(1 - absorption))
        walked_m = np.append(0, np.linalg.norm(np.diff(path_m, axis=0), axis=1).cumsum())
        wet = np.zeros((len(self.mics_m), len(dry) + acoustics.LEAD), np.float32)
        parts = (cells[:, :early], 1, walked_m), (late, scale, walked_m // _LATE_STEP_M)
        for images, weights, legs in parts:
            gains = weights * reflection ** np.abs(images).sum(axis=0, dtype=np.float32)
            for leg in np.unique(legs):
                frames = np.flatnonzero(legs == leg)
                response = self._response(images, gains, path_m[frames[len(frames) // 2]])
                _add_heard(wet, dry, frames[0], frames[-1] + 1, len(path_m), response)
        return wet[:, acoustics.LEAD :].T

    def _response(self, cells: Array, gains: Array, place_m: Array) -> Array:
        images = acoustics.image_positions(cells, self.size_m, place_m)
        paths = [acoustics.distances(images, mic) for mic in self.mics_m]
        reach_m = min(float(paths[0].max()) + 2, 12 + SPEED_OF_SOUND * self.rt60_s * 1.5)
        return np.stack(
            [acoustics.sum_images(p, gains, reach_m, SPEED_OF_SOUND, SAMPLE_RATE) for p in paths]
        )


def _sampled(cells: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """One image from each of ever longer runs, and the gain that gives it the run's power."""
    later = np.geomspace(_KEPT_IMAGES, cells.shape[1], _FEW_IMAGES - _KEPT_IMAGES).astype(int)
    edges = np.append(np.arange(_KEPT_IMAGES), np.unique(later))
    runs = np.diff(edges)
    signs = np.where(runs > 1, rng.choice([-1, 1], len(runs)), 1)
    return cells[:, edges[:-1] + rng.integers(runs)], np.asarray(signs * np.sqrt(runs), np.float32)


def _add_heard(wet: Array, dry: Array, first: int, end: int, frames: int, response: Array) -> None:
    """Of the part of ``dry`` in these frames, which fades into its neighbours over one frame."""
    half = FRAME_LENGTH // 2
    start = max(first * FRAME_LENGTH - half, 0)
    stop = len(dry) if end == frames else end * FRAME_LENGTH + half
    piece, ramp = dry[start:stop].copy(), np.linspace(0, 1, FRAME_LENGTH, dtype=np.float32)
    if not piece.any():
        return
    if first:
        piece[:FRAME_LENGTH] *= ramp[: len(piece)]
    if end < frames:
        piece[-FRAME_LENGTH:] *= ramp[::-1]
    size = fft.next_fast_len(len(piece) + response.shape[1], real=True)
    heard = fft.irfft(fft.rfft(piece, size) * fft.rfft(response, size), size)
    wet[:, start : start + size] += heard[:, : wet.shape[1] - start]
