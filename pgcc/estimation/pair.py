"""The parts that find the delay between two microphones."""

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.pair import PairDiagnostics
from pgcc.estimation.analysis import Analysis, Options
from pgcc.estimation.methods import Method
from pgcc.estimation.observation import Observation
from pgcc.estimation.one_talker import OneTalker
from pgcc.estimation.threads import one_blas_thread
from pgcc.evidence.scorer import Frames, LagAxis, Scorer, onto_lags
from pgcc.geometry.angles import AngleScale
from pgcc.geometry.limits import require_within_frame, search_limit
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.io.framing import Framer
from pgcc.results import Track
from pgcc.tracking.motion import lag_motion
from pgcc.tracking.readout import DelayReadout

# The longer a run, the more mistakes its frames share. GCC-PHAT's increments allow for that.
_TEMPER, _NETWORK_OFFLINE_TEMPER = 0.9, 0.7
_ON_AXIS = 0.3  # samples past the limit that the peak of a talker on the axis covers
_CLEAR, _CLEAR_GAIN = 4, 2  # a log-likelihood over the mean, and the weight of what exceeds that


class PairObserver:
    """A pair's frames to log-likelihoods on a grid of lags."""

    def __init__(
        self, method: Method, scorer: Scorer, grid: Array, pair: Pair, diagnostics: PairDiagnostics
    ) -> None:
        self._method, self._scorer, self._diagnostics = method, scorer, diagnostics
        self._past_limit = np.abs(grid) > pair.max_lag + _ON_AXIS
        network_offline = method.needs_speech and method.context == "offline"
        self._temper = _NETWORK_OFFLINE_TEMPER if network_offline else _TEMPER
        self._detector = method.new_detector()
        self._onto_grid = onto_lags(LagAxis.of(scorer.lags), LagAxis.of(grid))

    def observe(self, frames: Array, focused: Array) -> Observation:
        shared = Frames(focused, self._method.sample_rate)
        faults = self._diagnostics.check(frames, shared)
        evidence = self._scorer.score(shared)
        if self._method.context == "frame":
            scores = evidence.alone @ self._onto_grid
            if self._method.needs_speech:
                self._trust_clear_peaks(scores)
            return Observation(scores, evidence.presence, faults, evidence.lag)
        scores = self._temper * evidence.to_add @ self._onto_grid
        speech = self._detector.push(shared.levelled, shared.span) if self._detector else None
        wire_noise = self._diagnostics.only_wire_noise(shared)
        return Observation(scores, evidence.presence, faults, speech=speech, wire_noise=wire_noise)

    def _trust_clear_peaks(self, scores: Array) -> None:
        """The network doubts even a clear peak, which may be an echo's. No echo lies past the
        limit, and there that doubt, on top of the low prior, would lose the answer."""
        over = scores[:, self._past_limit] - scores[:, ~self._past_limit].mean(
            axis=1, keepdims=True
        )
        scores[:, self._past_limit] += (_CLEAR_GAIN - 1) * np.maximum(over - _CLEAR, 0)


@one_blas_thread()
def pair_analysis(mics: MicArray, sample_rate: float, options: Options) -> Analysis[Track]:
    method = options.method
    scale = AngleScale(mics, options.speed_of_sound, method.sample_rate)
    require_within_frame(scale.pair, method.frame_length)
    scorer = method.scorer(scale.pair, scale.spacing_m)
    # Interpolation needs two scored lags past the grid, and an estimator need not score them all.
    limit = min(search_limit(scale.pair, method.frame_length), float(scorer.lags[-3]))
    motion, grid = lag_motion(scale.pair, limit, method.context)
    network = scorer if method.needs_speech else None
    diagnostics = PairDiagnostics(mics, scale, method.frame_length, network)
    return Analysis(
        observer=PairObserver(method, scorer, grid, scale.pair, diagnostics),
        framer=Framer(mics, sample_rate, method.sample_rate, method.frame_length, spare_ok=True),
        follower=OneTalker(
            motion, DelayReadout(scale, grid, motion.prior, method.context), options
        ),
        diagnostics=diagnostics,
        options=options,
        longest_lag=limit,
    )
