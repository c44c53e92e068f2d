"""From an array's observations to a row for each frame and talker."""

from collections import deque

import numpy as np

from pgcc._types import Array
from pgcc.errors import require
from pgcc.estimation.analysis import Analysis, Options, Step
from pgcc.estimation.array import analysis_with
from pgcc.estimation.observation import Observation
from pgcc.geometry.directions import Directions
from pgcc.geometry.mic_array import MicArray
from pgcc.multitalker.elevation import Elevations
from pgcc.multitalker.identities import NOBODY, Identities
from pgcc.multitalker.maps import MapMaker
from pgcc.multitalker.peaks import Peak, PeakFinder
from pgcc.results import Talkers
from pgcc.tracking.activity import ActivityDetector
from pgcc.tracking.readout import DirectionReadout

_RULED_OUT = -100.0  # log-odds


class SeveralTalkers:
    def __init__(self, directions: Directions, options: Options) -> None:
        self.grid, self.shape = directions.azimuth_deg, directions.prior.shape
        self._options, context = options, options.method.context
        self._maker = MapMaker(directions)
        self._finder = PeakFinder(options.method.talker_network(), context)
        self._healthy = ActivityDetector(context, speech=True)
        self._identities = Identities(context)
        self._elevations = Elevations(directions, self._maker.behind)
        self._readout = DirectionReadout(directions)
        self._scores: deque[Array] = deque()  # of the frames that have no answer yet

    def no_answers(self) -> Talkers:
        return self._answers([], 0)

    def push(self, seen: Observation, first_frame: int, *, last: bool) -> Step[Talkers]:
        if self._options.on_scores and len(seen):
            self._options.on_scores(seen.scores)
        self._scores.extend(seen.scores)
        peaks = self._finder.push(*self._maker.inputs(seen), last=last)
        healthy = self._healthy.push(np.ones(len(seen)), seen.faults, len(peaks), last=last)
        peaks = [
            own if is_healthy else [own[0]._replace(log_odds=_RULED_OUT)]
            for own, is_healthy in zip(peaks, healthy, strict=True)
        ]
        named = self._identities.push(peaks, last=last)
        active = sum(frame[0][0] != NOBODY for frame in named)
        return Step(self._answers(named, first_frame), len(named), active)

    def _answers(self, named: list[list[tuple[int, Peak]]], first_frame: int) -> Talkers:
        rows, layers = [], []
        for frame, heard in enumerate(named, first_frame):
            scores = self._scores.popleft()
            for talker, peak in heard:
                rows.append((frame, talker, peak.azimuth_deg, peak.std_deg))
                layers.append(self._elevations.push(talker, peak.azimuth_deg, scores))
        frames, talkers, azimuth_deg, std_deg = np.reshape(rows, (-1, 4)).T
        frame_s, by_layer = self._options.method.frame_s, np.reshape(layers, (-1, self.shape[0]))
        bearings = self._readout.bearings(
            (frames + 0.5) * frame_s, azimuth_deg, std_deg, by_layer, talkers != NOBODY
        )
        return Talkers(**vars(bearings), talker=talkers.astype(int), frame_s=frame_s)


def talker_analysis(mics: MicArray, sample_rate: float, options: Options) -> Analysis[Talkers]:
    require(
        options.method.listens,
        "several talkers are told apart by pgcc-offline, pgcc-causal or a model of their kind; "
        "with this method, use locate",
    )
    return analysis_with(SeveralTalkers, mics, sample_rate, options, with_alone=True)
