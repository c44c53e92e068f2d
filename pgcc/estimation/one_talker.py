"""From observations to one answer a frame: the gate, the trackers and a readout."""

from typing import Generic, Protocol, TypeVar

import numpy as np

from pgcc._types import Array
from pgcc.estimation.analysis import Options, Step
from pgcc.estimation.observation import Observation
from pgcc.estimation.speech_gate import Background, SpeechGate
from pgcc.results import Series
from pgcc.tracking.activity import ActivityDetector
from pgcc.tracking.motion import Motion
from pgcc.tracking.posterior import Belief
from pgcc.tracking.rivals import LOBE, Rivals
from pgcc.tracking.tracker import Tracker

S = TypeVar("S", bound=Series)
S_co = TypeVar("S_co", bound=Series, covariant=True)


class Readout(Protocol[S_co]):
    @property
    def grid(self) -> Array:
        """What the last axis of the scores stands for."""

    @property
    def steps_per_sample(self) -> float:
        """Of the grid, in a sample of delay."""

    def read(self, time_s: Array, belief: Belief, active: Array) -> S_co: ...


class OneTalker(Generic[S]):
    def __init__(self, motion: Motion, readout: Readout[S], options: Options) -> None:
        method, self.grid, self.shape = options.method, readout.grid, motion.prior.shape
        self._readout, self._options = readout, options
        self._gate = SpeechGate(method.context) if method.listens else None
        self._background = Background(self.shape)
        self._tracker = Tracker(motion, method.context)
        lobe = LOBE * readout.steps_per_sample
        self._rivals = Rivals(method.context, len(self.grid), lobe, circular=len(self.shape) == 2)
        self._activity = ActivityDetector(method.context, speech=method.needs_speech)
        self._answered = 0

    def no_answers(self) -> S:
        nothing = Belief(np.empty((0, *self.shape), np.float32), *np.empty((2, 0)))
        return self._readout.read(np.empty(0), nothing, np.empty(0, bool))

    def push(self, seen: Observation, *, last: bool) -> Step[S]:
        options = self._options
        if self._gate:
            seen = self._gate.push(seen, last=last)
        scores = self._background.cleared(seen.scores, seen.presence) if self._gate else seen.scores
        if options.on_scores and len(seen):
            options.on_scores(scores)
        posterior = self._tracker.push(scores, last=last)
        active = self._activity.push(seen.presence, seen.faults, len(posterior), last=last)
        time_s = (self._answered + 0.5 + np.arange(len(active))) * options.method.frame_s
        self._answered += len(active)
        belief = Belief(posterior, *self._rivals.push(scores, posterior), seen.lag)
        answers = self._readout.read(time_s, belief, active)
        return Step(answers, len(answers), int(answers.active.sum()))
