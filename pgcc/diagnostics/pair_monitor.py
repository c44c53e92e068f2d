"""Faults that would otherwise end in a confident wrong number."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.copies import CopyDetector
from pgcc.diagnostics.faults import LASTING, LEAKS, Fault, frames_to_warn
from pgcc.diagnostics.one_signal import OneSignalTest
from pgcc.diagnostics.polarity import WIDE_LAG, BassTest, polarity_test
from pgcc.diagnostics.spells import Spells
from pgcc.evidence.scorer import Frames, Scorer
from pgcc.evidence.shared_noise import SharedNoise
from pgcc.evidence.whitening import unit_spread
from pgcc.features.fading import FadingSum
from pgcc.features.spectra import complex_steering
from pgcc.geometry.limits import search_limit
from pgcc.geometry.pair import Pair

_MEMORY = 0.97  # a frame's weight after each later one, so about two seconds
_SIGNIFICANT = 5.5  # standard deviations; noise reaches about 3.5 somewhere among a frame's lags
_FAINT = 0.04  # -28 dB
# By how much a negative peak, and one out of reach, must top the best possible one.
_MARGINS_LATELY, _MARGINS_NOW = (1.1, 1.3), (1.5, 1.8)
# With no second opinion, a wide pair's negative peak must top all outside its own side lobes by
# this much more, over the pair's longest lag.
_ECHO_MARGINS = (WIDE_LAG, 23, 46), (1, 1.9, 2.4)
# The faults of which one spell deserves a warning; -1 stands in for the others.
_SPELL_CODES = np.array(
    [
        -1 if each in (Fault.NONE, Fault.SILENT, Fault.FIRST_FAINT, Fault.SECOND_FAINT) else each
        for each in Fault
    ]
)
_SIDE_LOBES = 7  # steps of two thirds of a sample
_NEAR_ZERO = 1.5  # samples


class _Peaks(NamedTuple):
    """Of each frame's correlation."""

    inside: Array  # (possible lags, frames)
    high: Array  # its highest
    low: Array  # the depth of its lowest
    outside: Array  # the highest at the impossible lags
    bar: Array | float  # what is no chance


@lru_cache(maxsize=32)
def _near_lags(pair: Pair, frame_length: int) -> tuple[Array, int, int]:
    """The steering onto the possible lags and the first impossible ones, the count of the
    possible, and the step of two samples at which the rest begin."""
    limit = search_limit(pair, frame_length)
    possible = np.linspace(-limit, limit, 2 * math.ceil(1.5 * limit) + 3)
    just_beyond = limit + np.array([0.6, 1.2, 1.9, 2.7])
    steering = complex_steering(frame_length, np.concatenate([possible, just_beyond, -just_beyond]))
    steering[:, len(possible) :] *= 1.25  # a slope that still rises past the limit needs no margin
    return steering, len(possible), min(math.ceil(just_beyond[-1] / 2), frame_length // 4 - 1)


class PairMonitor:
    """Checks each frame of a pair, by itself and together with the frames before it.

    Far lags are correlated in the lower half of the band only, at half the cost.
    """

    def __init__(self, pair: Pair, frame_length: int, network: Scorer | None = None) -> None:
        self._coarse_lags = frame_length // 2
        self._steering, self._possible, self._rest = _near_lags(pair, frame_length)
        self._sums = FadingSum(_MEMORY)
        self._polarity = polarity_test(pair, frame_length, network)
        self._echo_margin = float(np.interp(pair.max_lag, *_ECHO_MARGINS))
        self._copies, self.one_signal = CopyDetector(), OneSignalTest(pair, frame_length)
        self.shared_noise = SharedNoise(pair, frame_length)
        self._bass = BassTest(pair, frame_length)
        limit = search_limit(pair, frame_length)
        self._near_zero = np.abs(np.linspace(-limit, limit, self._possible)) <= _NEAR_ZERO
        self._counts = np.zeros(len(Fault), int)
        self._spells = Spells(len(Fault))
        self.ever_related = False

    def check(self, frames: Frames) -> Array:
        """Each frame's `Fault`."""
        lower = frames.whitened[:, : self._coarse_lags // 2 + 1]
        near = frames.whitened.view(np.float32) @ self._steering
        far = np.fft.irfft(lower, self._coarse_lags)[:, self._rest : -self._rest + 1]
        far *= unit_spread(np.vecdot(lower, lower).real, self._coarse_lags)[:, None]
        correlation = np.concatenate([near, far], axis=1, dtype=np.float32)
        sums, spread = self._sums.push(correlation)

        lately, now = self._peaks(sums, spread), self._peaks(correlation, 1)
        faults = self._contradictions(lately, _MARGINS_LATELY)
        faults = np.where(faults, faults, self._contradictions(now, _MARGINS_NOW))
        if self._polarity:
            suspect = lately.low > self._polarity.suspicion * np.maximum(lately.high, lately.bar)
            faults[suspect & self._polarity.opposed(frames, suspect)] = Fault.INVERTED.value
        # Noise that the wires carry with opposite signs leaves a room's bass in phase.
        trough_at_zero = self._near_zero[lately.inside.argmin(axis=0)]
        if (wired := (faults == Fault.INVERTED.value) & trough_at_zero).any():
            faults[wired & self._bass.in_phase(frames, wired)] = Fault.NONE.value
        related = np.maximum(np.maximum(lately.high, lately.low), lately.outside) / lately.bar
        at_zero = self._near_zero[np.abs(now.inside).argmax(axis=0)]
        leaks, may_leak = self.one_signal.leaks(frames, np.maximum(now.high, now.low), at_zero)
        faults[self._copies.identical(frames)] = Fault.IDENTICAL.value
        faint = (frames.span < _FAINT * frames.span[:, ::-1]) & (related < 0.8)[:, None]
        for flags, first_fault in (
            (faint | may_leak, Fault.FIRST_FAINT),
            (leaks, Fault.FIRST_LEAK),
            (frames.span == 0, Fault.FIRST_DEAD),
        ):
            if flags.any():
                faults[flags[:, 0]], faults[flags[:, 1]] = first_fault, first_fault + 1
                faults[flags.all(axis=1)] = Fault.SILENT
        self._counts += np.bincount(faults, minlength=len(Fault))
        self._spells.add(faults[:, None] == _SPELL_CODES)
        self.ever_related |= bool(related.max() > 1)
        return faults

    def lasting(self, last: bool) -> list[Fault]:
        """The faults so far that are no passing accident."""
        if not self._counts[1:].any():
            return []
        heard = self._counts.sum() - self._counts[Fault.SILENT]
        if not heard:
            return [Fault.SILENT] if last or self._counts.sum() >= LASTING else []
        enough = np.full(len(Fault), frames_to_warn(heard / 4, last))
        enough[[Fault.INVERTED, Fault.BEYOND]] = frames_to_warn(heard / 4, last, math.inf)
        if self.ever_related or not last:  # a healthy channel at low gain is faint in a pause
            enough[[Fault.FIRST_FAINT, Fault.SECOND_FAINT]] = max(heard * 0.9, 2 * LASTING)
        found = np.flatnonzero((self._counts >= enough) | self._spells.seen)
        faults = [Fault(int(code)) for code in found if code > Fault.SILENT]
        return [each for each in faults if each in LEAKS] or faults  # a leak explains the rest

    def _peaks(self, correlation: Array, spread: Array | float) -> _Peaks:
        inside = np.ascontiguousarray(correlation[:, : self._possible].T)
        outside, bar = correlation[:, self._possible :].max(axis=1), _SIGNIFICANT * spread
        return _Peaks(inside, inside.max(axis=0), -inside.min(axis=0), outside, bar)

    def _contradictions(self, peaks: _Peaks, margins: tuple[float, float]) -> Array:
        """A fault where the strongest peak is plainly negative, or plainly out of reach."""
        inside, high, low, outside, bar = peaks
        inverted = low > np.maximum(np.maximum(margins[0] * high, outside), bar)
        if inverted.any():
            apart = np.abs(np.arange(len(inside))[:, None] - inside.argmin(axis=0)) > _SIDE_LOBES
            inverted &= low > margins[0] * self._echo_margin * (inside * apart).max(axis=0)
        beyond = outside > np.maximum(margins[1] * high, bar)
        return np.where(inverted, Fault.INVERTED.value, beyond * Fault.BEYOND.value)
