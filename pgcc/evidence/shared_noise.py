"""A hiss or a buzz that reaches both channels through the wires, and so with no delay."""

import math
from collections import deque
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pgcc._types import Array
from pgcc.evidence.gcc import ambient_cosine
from pgcc.evidence.scorer import Frames
from pgcc.features.spectra import TINY, spectrum, taper
from pgcc.geometry.pair import Pair

_SIGNIFICANT = 5  # standard deviations
_NEAR_ZERO, _AT_ZERO = 0.25, 0.06  # samples: one frame's lag, and the mean of several
_STEADY = 0.3  # of log power
_LEAST_FRAMES, _MOST_FRAMES = 4, 16
_OTHER_LEVEL = 0.5  # of log power: a frame this much louder has more in it, a quieter one less
_PURE = 0.85  # how far the phases agree where no room is in between; 0 is sound from all around
_ECHOES = 1.3  # how much more alike than by chance they make the phases of several frames
_FORGETTING = 0.02  # of log power a frame, by which the lowest level rises
_FAINT = 0.02  # RMS, of full scale
_OVER = 4  # a bin counts from this many times the noise's power
_MOST_GAIN = 2.5  # on what is left of a frame


@dataclass(frozen=True)
class _Frame:
    audio: Array  # (2, length), with no offset
    turned: Array  # each bin's whitened part that is out of phase
    level: float  # log power
    lag: float
    faint: bool
    wired: bool  # whether it is known to be no sound

    @cached_property
    def power(self) -> Array:
        """Of each bin."""
        sizes = np.abs(spectrum(self.audio * taper(self.audio.shape[1], 1)))
        return np.asarray(sizes.prod(axis=0, dtype=float))


class _Noise(NamedTuple):
    power: Array
    level: float
    wired: bool


@lru_cache
def _moments(frame_length: int) -> Array:
    """From a cross-spectrum viewed as floats to its correlation's height, slope and bend at lag
    zero."""
    radians = 2 * np.pi * np.fft.rfftfreq(frame_length)
    moments = np.zeros((2 * len(radians), 3), np.float32)
    moments[::2, 0], moments[1::2, 1], moments[::2, 2] = 1, radians, radians**2
    return moments


class SharedNoise:
    """Learns the noise's spectrum from frames that hold nothing else, and from then on fades out
    the bins that do not stand over it.

    A steady source dead ahead has no delay either, and must keep its answer. So the noise counts
    only if it has opposite signs, is both faint and free of echoes, or lies under another sound.
    """

    def __init__(self, pair: Pair, frame_length: int) -> None:
        self._moments = _moments(frame_length)
        self._ambient, self._unit = ambient_cosine(pair, frame_length), 2 / frame_length
        self._run: deque[_Frame] = deque(maxlen=_MOST_FRAMES)
        self._noise: _Noise | None = None
        self._lowest, self._loudest_other = math.inf, -math.inf  # levels
        self.found = False

    def fade(self, frames: Frames) -> None:
        """Changes ``frames.whitened``."""
        cross, live = frames.whitened, np.asarray(frames.span.all(axis=1))
        lags, levels = self._lags_near_zero(cross), frames.level
        at_floor, under_other = self._among_the_rest(np.where(live, levels, np.nan), lags)
        near_zero, wired = ~np.isnan(lags), at_floor & under_other
        if not (self._noise or near_zero.any()):  # nearly always
            self._run.clear()
            return
        faint, unlike_sound = np.zeros((2, len(lags)), bool)
        faint[near_zero], unlike_sound[near_zero] = self._judged(frames, near_zero)
        wired |= unlike_sound
        for index, lag in enumerate(lags.tolist()):
            if math.isnan(lag) and not self._noise:
                self._run.clear()
            elif live[index]:
                audio = frames.levelled[index] * frames.span[index, :, None]
                turned = cross[index].imag.copy()
                frame = _Frame(audio, turned, levels[index], lag, faint[index], wired[index])
                self._learn(frame)
                if self._noise and self._noise.wired:
                    self.found = True
                    _fade(cross[index], frame, self._noise)
                elif frame.wired and at_floor[index] and abs(lag) < 2 * _AT_ZERO:
                    cross[index] = 0

    def _judged(self, frames: Frames, rows: Array) -> tuple[Array, Array]:
        """Whether each is faint; and whether it has opposite signs, or is faint with no echo."""
        cross, levelled = frames.whitened[rows], frames.levelled[rows]
        in_phase, size = cross.real.sum(axis=1), np.abs(cross)
        pure = in_phase - size @ self._ambient > _PURE * (size @ (1 - self._ambient))
        rms = np.sqrt(np.vecdot(levelled, levelled) / levelled.shape[2]) * frames.span[rows]
        faint = rms.max(axis=1) < _FAINT
        return faint, (in_phase < 0) | (faint & pure)

    def _among_the_rest(self, levels: Array, lags: Array) -> tuple[Array, Array]:
        """Whether each frame is as quiet as any lately, and whether another sound was louder."""
        risen = _FORGETTING * np.arange(1, len(levels) + 1)
        lowest = np.fmin.accumulate(np.append(self._lowest, levels - risen))[1:] + risen
        others = np.append(self._loudest_other, np.where(np.isnan(lags), levels, np.nan))
        loudest = np.fmax.accumulate(others)[1:]
        self._lowest, self._loudest_other = lowest[-1], loudest[-1]
        return levels < lowest + _OTHER_LEVEL, levels < loudest - _OTHER_LEVEL

    def _lags_near_zero(self, cross: Array) -> Array:
        """Of the frames whose correlation has a peak or a trough there; NaN for the others."""
        in_phase, slope, bend = (cross.view(np.float32) @ self._moments).T
        height, lags = self._unit * in_phase, slope / (bend + TINY)
        found = (np.abs(height) > _SIGNIFICANT) & (np.abs(lags) < _NEAR_ZERO)
        if (peaks := found & (height > 0)).any():
            ambient = self._unit * (np.abs(cross[peaks]) @ self._ambient)
            found[peaks] = height[peaks] - ambient > _SIGNIFICANT
        return np.where(found, lags, np.nan)

    def _learn(self, frame: _Frame) -> None:
        run, noise = self._run, self._noise
        if noise and frame.level < noise.level - _OTHER_LEVEL:
            noise = self._noise = None
        if math.isnan(frame.lag):
            run.clear()
            if noise and frame.level > noise.level + _OTHER_LEVEL:
                self._noise = noise._replace(wired=True)
            return
        if run and abs(frame.level - run[0].level) > _STEADY:
            run.clear()
        run.append(frame)
        louder = noise and frame.level > noise.level + _OTHER_LEVEL
        is_long = len(run) >= (_MOST_FRAMES if louder else _LEAST_FRAMES)
        if is_long and abs(fmean(each.lag for each in run)) < _AT_ZERO:
            turned = np.stack([each.turned for each in run])
            mean, by_chance = turned.mean(axis=0), np.vdot(turned, turned) / len(run) ** 2
            echoless = mean @ mean <= _ECHOES * by_chance and any(each.faint for each in run)
            wired = fmean(each.wired for each in run) > 0.5 or echoless or (noise and noise.wired)
            power = np.mean([each.power for each in run], axis=0)
            self._noise = _Noise(power, fmean(each.level for each in run), bool(wired))


def _fade(cross: Array, frame: _Frame, noise: _Noise) -> None:
    if not math.isnan(frame.lag) and frame.level < noise.level + _STEADY:
        cross[:] = 0
        return
    energy = np.vdot(cross, cross).real
    cross *= np.maximum(1 - _OVER * noise.power / (frame.power + TINY), 0).astype(np.float32)
    cross *= min(math.sqrt(energy / (np.vdot(cross, cross).real + 1e-20)), _MOST_GAIN)
