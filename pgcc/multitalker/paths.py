"""A tracker for each talker, which joins the network's peaks with the pairs' evidence near them."""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from pgcc._types import Array, Context
from pgcc.geometry.directions import AZIMUTH_STEP_DEG, Directions
from pgcc.geometry.pair import interpolator
from pgcc.multitalker.elevation import LayerBelief, layer_evidence
from pgcc.multitalker.identities import NOBODY, Named
from pgcc.tracking.motion import azimuth_motion
from pgcc.tracking.posterior import circular_location
from pgcc.tracking.tracker import Tracker

_GRID_DEG = np.arange(360, dtype=np.float32)
_LONGEST_PAUSE = 48  # frames, after which a talker's tracker starts afresh
_PAIRS_WEIGHT, _IN_COMPANY = 1.3, 0.3  # of the pairs' evidence; and of that, while another talks
_PEAK_WEIGHT = 0.22
_SPREAD_SCALE, _LEAST_SPREAD_DEG = {"causal": 1.1, "offline": 1.5}, 0.7


class Rows(NamedTuple):
    """A value for each frame and talker."""

    frame: Array
    talker: Array
    azimuth_deg: Array
    std_deg: Array
    by_layer: Array  # (rows, layers): a posterior; until the row has its answer, its evidence

    @classmethod
    def of(cls, table: Array) -> Self:
        """Views of its columns."""
        last = len(cls._fields) - 1
        return cls._make([*table.T[:last], table[:, last:]])


@lru_cache(maxsize=1)
def _onto_grid() -> Array:
    """From a `Directions` grid's azimuths."""
    three_turns = np.arange(-360, 720, AZIMUTH_STEP_DEG)
    return np.asarray(interpolator(three_turns, _GRID_DEG).reshape(3, -1, 360).sum(axis=0))


class _Path:
    """One talker, from a frame on until a long pause."""

    def __init__(self, directions: Directions, context: Context, frame: int) -> None:
        self._context, self._tracker = context, Tracker(azimuth_motion(context), context)
        self._microphones, self._so_far = len(directions.mics), LayerBelief(directions, "causal")
        self.layers = LayerBelief(directions, context)
        self.heard = self.answered = frame  # the first frames not yet heard, and answered

    def likelihoods(self, rows: Rows, scores: Array, in_company: Array) -> tuple[Array, Array]:
        """For every frame up to the last of these rows; and each row's `layer_evidence`."""
        evidence, share = layer_evidence(rows.azimuth_deg, scores, self._microphones)
        by_layer = self._so_far.push(evidence, rows.azimuth_deg)
        weight = _PAIRS_WEIGHT * share * np.where(in_company, _IN_COMPANY, 1)
        pairs = (by_layer[:, None] @ scores)[:, 0] @ _onto_grid()
        off_deg = np.abs(_GRID_DEG - rows.azimuth_deg.astype(np.float32)[:, None])
        off = np.minimum(off_deg, 360 - off_deg) / rows.std_deg.astype(np.float32)[:, None]
        frames = rows.frame.astype(int) - self.heard
        found = np.zeros((frames[-1] + 1, len(_GRID_DEG)), np.float32)
        found[frames] = weight.astype(np.float32)[:, None] * pairs
        found[frames] -= _PEAK_WEIGHT * np.hypot(off, 1)
        self.heard += len(found)
        return found, evidence

    def posteriors(self, likelihoods: Array, *, last: bool) -> Array:
        """Of the frames from `answered` on, which it then passes."""
        found = self._tracker.push(likelihoods, last=last)
        self.answered += len(found)
        return found


class Paths:
    """Named peaks in, rows out; with the context ``offline`` they come some frames late."""

    def __init__(self, directions: Directions, context: Context) -> None:
        self._directions, self._context = directions, context
        self._prior = directions.prior.sum(axis=1)
        self._table = np.empty((0, len(Rows._fields) - 1 + len(self._prior)))
        self._paths: dict[int, _Path] = {}
        self._frames = 0

    def no_rows(self) -> Rows:
        return Rows.of(self._table[:0])

    def push(self, named: list[Named], scores: Array, *, last: bool) -> Rows:
        """``scores`` are the pairs' log-likelihoods in the same frames."""
        new = [
            (frame, talker, peak.azimuth_deg, peak.std_deg)
            for frame, heard in enumerate(named, self._frames)
            for talker, peak in heard
        ]
        if new:
            self._take(np.array(new), scores)
        self._frames += len(named)
        for talker, path in list(self._paths.items()):
            if last or self._frames - path.heard > _LONGEST_PAUSE:
                self._end(talker)
        waiting = (path.answered for path in self._paths.values() if path.answered < path.heard)
        count = np.searchsorted(self._table[:, 0], min(waiting, default=self._frames))
        done, self._table = np.split(self._table, [count])
        return Rows.of(done)

    def _take(self, new: Array, scores: Array) -> None:
        start, priors = len(self._table), np.tile(self._prior, (len(new), 1))
        self._table = np.concatenate([self._table, np.concatenate([new, priors], axis=1)])
        table = self._table[start:]
        rows = Rows.of(table)
        frames = rows.frame.astype(int) - self._frames
        in_company = np.bincount(frames)[frames] > 1
        for talker in set(rows.talker.astype(int).tolist()) - {NOBODY}:
            own = np.flatnonzero(rows.talker == talker)
            for run in np.split(own, 1 + np.flatnonzero(np.diff(frames[own]) > _LONGEST_PAUSE + 1)):
                path = self._path(talker, int(rows.frame[run[0]]))
                likelihoods, rows.by_layer[run] = path.likelihoods(
                    Rows.of(table[run]), scores[frames[run]], in_company[run]
                )
                self._answer(talker, likelihoods, last=False)

    def _path(self, talker: int, frame: int) -> _Path:
        if talker in self._paths and frame - self._paths[talker].heard > _LONGEST_PAUSE:
            self._end(talker)
        if talker not in self._paths:
            self._paths[talker] = _Path(self._directions, self._context, frame)
        return self._paths[talker]

    def _end(self, talker: int) -> None:
        self._answer(talker, np.empty((0, len(_GRID_DEG)), np.float32), last=True)
        del self._paths[talker]

    def _answer(self, talker: int, likelihoods: Array, *, last: bool) -> None:
        """Writes what the talker's tracker gives into their rows."""
        path, rows = self._paths[talker], Rows.of(self._table)
        first = path.answered
        if not len(posteriors := path.posteriors(likelihoods, last=last)):
            return
        own = (rows.talker == talker) & (rows.frame >= first) & (rows.frame < path.answered)
        azimuth_deg, width_deg = circular_location(posteriors[rows.frame[own].astype(int) - first])
        rows.azimuth_deg[own] = azimuth_deg
        rows.std_deg[own] = np.hypot(_SPREAD_SCALE[self._context] * width_deg, _LEAST_SPREAD_DEG)
        rows.by_layer[own] = path.layers.push(rows.by_layer[own], azimuth_deg)
