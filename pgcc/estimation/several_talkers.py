"""From an array's observations to a row for each frame and talker."""

from dataclasses import replace

import numpy as np

from pgcc.errors import require
from pgcc.estimation.analysis import Analysis, Options, Step
from pgcc.estimation.array import analysis_with
from pgcc.estimation.observation import Observation
from pgcc.estimation.speech_gate import SpeechGate
from pgcc.geometry.directions import Directions
from pgcc.geometry.mic_array import MicArray
from pgcc.multitalker.identities import NOBODY, Identities
from pgcc.multitalker.maps import MapMaker
from pgcc.multitalker.paths import Paths, Rows
from pgcc.multitalker.peaks import Peak, PeakFinder
from pgcc.results import Talkers
from pgcc.tracking.activity import ActivityDetector
from pgcc.tracking.readout import DirectionReadout

_LENIENCE = 2.0  # log-odds; the gate vetoes only what is plainly no speech
_SURE_SPEECH = (1, 5), (0, 1.3)  # from its log-odds to the best peak's bonus
_HINDSIGHT = 128  # frames that offline answers wait for a fault to show


class SeveralTalkers:
    def __init__(self, directions: Directions, options: Options) -> None:
        self.grid, self.shape = directions.azimuth_deg, directions.prior.shape
        self._options, context = options, options.method.context
        self._maker = MapMaker(directions)
        self._finder = PeakFinder(options.method.talker_network(), context)
        self._gate, self._activity = SpeechGate(context), ActivityDetector(context, speech=True)
        self._identities, self._paths = Identities(context), Paths(directions, context)
        self._readout = DirectionReadout(directions)
        self._hindsight = _HINDSIGHT if context == "offline" else 0
        self._peaks: list[list[Peak]] = []  # of the frames that the gate has yet to judge
        self._speech = np.empty(0)  # the log-odds of those that it has
        self._scores = np.empty((0, *self.shape), np.float32)  # of those with no names yet

    def no_answers(self) -> Talkers:
        return self._answers(self._paths.no_rows())

    def push(self, seen: Observation, *, last: bool) -> Step[Talkers]:
        if len(seen):
            if self._options.on_scores:
                self._options.on_scores(seen.scores)
            self._scores = np.concatenate([self._scores, seen.scores])
            self._peaks += self._finder.push(self._maker.inputs(seen))
        if last:
            self._peaks += self._finder.flush()
        named = self._identities.push(self._vetoed(seen, last=last), last=last)
        scores, self._scores = np.split(self._scores, [len(named)])
        rows = self._paths.push(named, scores, last=last)
        answers = self._answers(rows)
        return Step(answers, len(np.unique(rows.frame)), len(np.unique(rows.frame[answers.active])))

    def _vetoed(self, seen: Observation, *, last: bool) -> list[list[Peak]]:
        """The next frames' peaks. One with a fault, or with no speech, keeps only a guess."""
        bare = replace(seen, scores=seen.scores[:, :0], alone=None, votes=None, cells=None)
        gated = self._gate.push(bare, last=last)
        count = max(len(self._peaks) - self._hindsight * (not last), 0)
        allowed = self._activity.push(gated.presence + _LENIENCE, gated.faults, count, last=last)
        peaks, self._peaks = self._peaks[:count], self._peaks[count:]
        speech, self._speech = np.split(np.append(self._speech, gated.presence), [count])
        bonuses = np.interp(speech, *_SURE_SPEECH).tolist()
        return [
            [best._replace(bonus=bonus), *others] if ok else [best._replace(log_odds=-np.inf)]
            for (best, *others), bonus, ok in zip(peaks, bonuses, allowed, strict=True)
        ]

    def _answers(self, rows: Rows) -> Talkers:
        talker, frame_s = rows.talker.astype(int), self._options.method.frame_s
        bearings = self._readout.bearings(
            (rows.frame + 0.5) * frame_s,
            rows.azimuth_deg,
            rows.std_deg,
            rows.by_layer,
            talker != NOBODY,
        )
        return Talkers(**vars(bearings), talker=talker, frame_s=frame_s)


def talker_analysis(mics: MicArray, sample_rate: float, options: Options) -> Analysis[Talkers]:
    require(
        options.method.listens,
        "several talkers are told apart by pgcc-offline, pgcc-causal or a model of their kind; "
        "with this method, use locate",
    )
    return analysis_with(SeveralTalkers, mics, sample_rate, options, in_detail=True)
