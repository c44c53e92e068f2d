"""Each talker's angles, averaged over longer than the network remembers."""

from typing import NamedTuple, Self

import numpy as np

from pgcc._types import Array, Context
from pgcc.multitalker.identities import NOBODY, Named

# Tuned on validation speakers and rooms. Times are in frames.
_REACH = 96
_STILL_FRAMES, _WALKING_FRAMES = 48, 5  # the widths of the two averages
_SCATTER = (0.45, 0.9)  # over the network's std: up to which a talker is still, and from which not
_TRAILING_FRAMES, _PACE_FRAMES = 1.2, 12  # by which live answers trail; over which pace is taken
_LIVE_WALKER_SPREAD = 1.4  # times the network's std
_STIFFNESS = 1.0  # in frames squared; it keeps the line through a few frames level


class Rows(NamedTuple):
    """A value for each frame and talker."""

    frame: Array
    talker: Array
    azimuth_deg: Array
    std_deg: Array
    elevation_deg: Array
    elevation_std_deg: Array

    @classmethod
    def of(cls, table: Array) -> Self:
        return cls._make(table.T)


def _bell(frames: Array, width: float) -> Array:
    return np.asarray(np.exp(-0.5 * np.minimum((frames / width) ** 2, 100)))


def _mean(weights: Array, values: Array) -> Array:
    return np.asarray(np.vecdot(weights, values) / weights.sum(axis=1))


def _line(weights: Array, later: Array, values: Array) -> tuple[Array, Array]:
    """Of the line that fits ``values`` best: where it is at no frames ``later``, and its slope."""
    centre, mean = _mean(weights, later), _mean(weights, values)
    centred = later - centre[:, None]
    slope = _mean(weights, centred * values) / (_mean(weights, centred**2) + _STIFFNESS)
    return mean - slope * centre, slope


class Smoothing:
    """Named peaks in, rows out; with the context ``offline`` they come some frames late."""

    def __init__(self, context: Context) -> None:
        self._ahead = _REACH if context == "offline" else 0
        self._table = np.empty((0, len(Rows._fields)))
        self._frames = self._answered = 0

    def push(self, named: list[Named], *, last: bool) -> Rows:
        new = [
            (frame, talker, *peak[1:])
            for frame, heard in enumerate(named, self._frames)
            for talker, peak in heard
        ]
        table = np.concatenate([self._table, np.reshape(new, (-1, len(Rows._fields)))])
        self._frames += len(named)
        end, rows = max(self._frames - self._ahead * (not last), self._answered), Rows.of(table)
        due = (rows.frame >= self._answered) & (rows.frame < end)
        self._table, self._answered = table[rows.frame >= end - _REACH], end

        smooth = Rows.of(table.copy())
        for talker in set(rows.talker[due].tolist()) - {NOBODY}:
            own = rows.talker == talker
            angles = self._angles(Rows.of(table[own & due]), Rows.of(table[own]))
            for column, values in zip(smooth[2:5], angles, strict=True):
                column[own & due] = values
        return Rows._make(each[due] for each in smooth)

    def _angles(self, due: Rows, known: Rows) -> tuple[Array, Array, Array]:
        """Azimuth, std and elevation: a long average if the talker stays put, else a short one."""
        later = known.frame - due.frame[:, None]
        counted = (later >= -_REACH) & (later <= self._ahead)
        long, short = (counted * _bell(later, each) for each in (_STILL_FRAMES, _WALKING_FRAMES))
        turn = (known.azimuth_deg - due.azimuth_deg[:, None] + 180) % 360 - 180
        sure, sure_up = known.std_deg**-2, known.elevation_std_deg**-2

        still = _mean(long * sure, turn)
        scatter = np.sqrt(_mean(long, sure * (turn - still[:, None]) ** 2))
        moving = np.interp(scatter, _SCATTER, (0, 1))
        if self._ahead:
            walking = _line(short * sure, later, turn)[0]
        else:
            walking = _TRAILING_FRAMES * _line(counted * _bell(later, _PACE_FRAMES), later, turn)[1]
        up_still, up = (_mean(each * sure_up, known.elevation_deg) for each in (long, short))
        azimuth_deg = (due.azimuth_deg + still + moving * (walking - still)) % 360
        widening = 1 if self._ahead else 1 + moving * (_LIVE_WALKER_SPREAD - 1)
        return azimuth_deg, widening * due.std_deg, up_still + moving * (up - up_still)
