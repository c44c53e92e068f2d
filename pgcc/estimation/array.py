"""The parts that find a direction with an array of microphones."""

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.array import ArrayDiagnostics
from pgcc.errors import InputError
from pgcc.estimation.analysis import Analysis, Observation, Options
from pgcc.estimation.methods import Method
from pgcc.evidence.fusion import Fusion
from pgcc.evidence.scorer import Frames
from pgcc.geometry.directions import Directions, choose_pairs, line_bearing_deg
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.io.framing import Framer
from pgcc.results import Bearings
from pgcc.tracking.motion import direction_motion
from pgcc.tracking.readout import DirectionReadout


class ArrayObserver:
    """An array's frames to log-likelihoods on a grid of directions."""

    def __init__(
        self,
        method: Method,
        pairs: dict[tuple[int, int], Pair],
        directions: Directions,
        diagnostics: ArrayDiagnostics,
    ) -> None:
        self._method, self._diagnostics = method, diagnostics
        self._scorers = {mics: method.scorer(pair) for mics, pair in pairs.items()}
        lags = [scorer.lags for scorer in self._scorers.values()]
        self._fusion = Fusion(directions, pairs, lags, method.context)

    def observe(self, frames: Array) -> Observation:
        by_pair = [Frames(frames[:, mics], self._method.sample_rate) for mics in self._scorers]
        evidence = [
            scorer.score(shared)
            for scorer, shared in zip(self._scorers.values(), by_pair, strict=True)
        ]
        presences = np.stack([each.presence for each in evidence], axis=1)
        usable, faults = self._diagnostics.check(frames, by_pair, presences)
        return Observation(*self._fusion.fuse(evidence, usable), faults)


def array_analysis(mics: MicArray, sample_rate: float, options: Options) -> Analysis[Bearings]:
    method = options.method
    if method.model and not method.needs_speech:
        raise InputError(
            f"{method.model.name} gives only a delay; directions need evidence over all lags"
        )

    def pair_at(spacing_m: float) -> Pair:
        return Pair(round(spacing_m, 6), options.speed_of_sound, method.sample_rate)

    directions, line_deg = Directions(mics.centred_m), line_bearing_deg(mics.centred_m)
    chosen = choose_pairs(mics.centred_m, lambda spacing_m: method.fits(pair_at(spacing_m)))
    pairs = {each: pair_at(mics.spacing_m(*each)) for each in chosen}
    diagnostics = ArrayDiagnostics(mics, pairs, method.frame_length, speech=method.needs_speech)
    return Analysis(
        framer=Framer(mics, sample_rate, method.sample_rate, method.frame_length, spare_ok=False),
        observer=ArrayObserver(method, pairs, directions, diagnostics),
        motion=direction_motion(directions),
        readout=DirectionReadout(directions, line_deg),
        diagnostics=diagnostics,
        options=options,
    )
