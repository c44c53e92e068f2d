"""The parts that find the delay between two microphones."""

from pgcc._types import Array
from pgcc.diagnostics.pair import PairDiagnostics
from pgcc.errors import InputError
from pgcc.estimation.analysis import Analysis, Observation, Options
from pgcc.estimation.methods import Method
from pgcc.evidence.scorer import Frames
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair, interpolator
from pgcc.io.framing import Framer
from pgcc.results import Track
from pgcc.tracking.motion import lag_motion
from pgcc.tracking.readout import DelayReadout

_TEMPER = 0.9  # a network learns to add up eight frames; longer runs share more mistakes


class PairObserver:
    """A pair's frames to log-likelihoods on a grid of lags."""

    def __init__(
        self, method: Method, pair: Pair, grid: Array, diagnostics: PairDiagnostics
    ) -> None:
        self._method, self._diagnostics = method, diagnostics
        self._scorer = method.scorer(pair)
        self._onto_grid = interpolator(self._scorer.lags, grid)

    def observe(self, frames: Array) -> Observation:
        shared = Frames(frames, self._method.sample_rate)
        evidence, faults = self._scorer.score(shared), self._diagnostics.check(shared)
        if self._method.context == "frame":
            scores = evidence.alone @ self._onto_grid
            return Observation(scores, evidence.presence, faults, evidence.lag)
        return Observation(_TEMPER * evidence.to_add @ self._onto_grid, evidence.presence, faults)


def pair_analysis(mics: MicArray, sample_rate: float, options: Options) -> Analysis[Track]:
    method = options.method
    pair = Pair(mics.spacing_m(), options.speed_of_sound, method.sample_rate)
    if not pair.max_lag < method.frame_length / 2 - 2:
        raise InputError(
            f"at {pair.speed_of_sound:g} m/s, the delay over {pair.spacing_m:g} m "
            "does not fit in a frame"
        )
    motion, grid = lag_motion(pair, tracked=method.context != "frame")
    diagnostics = PairDiagnostics(mics, pair, method.frame_length, speech=method.needs_speech)
    return Analysis(
        observer=PairObserver(method, pair, grid, diagnostics),
        framer=Framer(mics, sample_rate, method.sample_rate, method.frame_length, spare_ok=True),
        motion=motion,
        readout=DelayReadout(pair, grid, motion.prior, method.context),
        diagnostics=diagnostics,
        options=options,
    )
