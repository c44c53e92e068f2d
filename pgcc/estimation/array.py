"""The parts that find a direction with an array of microphones."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.array import ArrayDiagnostics
from pgcc.diagnostics.faults import Fault
from pgcc.errors import InputError
from pgcc.estimation.analysis import Analysis, Follower, Options
from pgcc.estimation.methods import Method
from pgcc.estimation.observation import Observation
from pgcc.estimation.one_talker import OneTalker
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.pair_set import PairSet
from pgcc.evidence.scorer import Frames
from pgcc.evidence.votes import voting_for
from pgcc.geometry.directions import Directions, directions_for
from pgcc.geometry.limits import require_within_frame, search_limit
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.geometry.pairing import Pairs, choose_pairs
from pgcc.io.framing import Framer
from pgcc.results import Bearings
from pgcc.tracking.motion import direction_motion
from pgcc.tracking.readout import DirectionReadout

B = TypeVar("B", bound=Bearings)


class ArrayObserver:
    """An array's frames to log-likelihoods on a grid of directions, by its live microphones."""

    def __init__(
        self,
        method: Method,
        directions: Directions,
        pairs: dict[tuple[int, int], Pair],
        diagnostics: ArrayDiagnostics,
        in_detail: bool = False,
    ) -> None:
        self._in_detail = in_detail
        self._method, self._directions, self._pairs = method, directions, pairs
        self._diagnostics = diagnostics
        self._detector = method.new_detector()
        self._in_range = frozenset(mics for mics, pair in pairs.items() if method.fits(pair))
        self._pair_set = lru_cache(maxsize=8)(self._new_pair_set)

    def observe(self, frames: Array, focused: Array) -> Observation:
        left_out, faults = self._diagnostics.screen(frames)
        changes = 1 + np.flatnonzero((left_out[1:] != left_out[:-1]).any(axis=1))
        runs = zip(np.split(focused, changes), left_out[[0, *changes]], strict=True)
        seen = Observation.joined([self._observe_run(*run) for run in runs])
        return replace(seen, faults=np.maximum(seen.faults, faults))

    def _observe_run(self, frames: Array, left_out: Array) -> Observation:
        count, context = len(frames), self._method.context
        if len(live := np.flatnonzero(~left_out)) < 2:
            nothing = np.zeros((count, *self._directions.prior.shape), np.float32)
            speech = self._speech([Frames(frames[:, :2], self._method.sample_rate)], [0] * count)
            seen = Observation(nothing, np.zeros(count), np.full(count, Fault.SILENT), None, speech)
            return self._detailed(seen, nothing, frames, ((0, 1),), np.zeros((count, 1), bool))
        pair_set = self._pair_set(tuple(live.tolist()))
        evidence = pair_set.score(self._diagnostics.by_pair(frames, pair_set.pairs))
        usable, faults = self._diagnostics.check(evidence)
        scores = evidence.alone if context == "frame" else evidence.to_add
        on_grid = pair_set.fusion.fuse(scores, usable, context)
        speech = self._speech(evidence.frames, usable.argmax(axis=1).tolist())
        seen = Observation(on_grid, evidence.presence(usable), faults, speech=speech)
        if not self._in_detail:
            return seen
        alone = pair_set.fusion.fuse(evidence.alone, usable, context)
        return self._detailed(seen, alone, frames, pair_set.pairs, usable)

    def _detailed(
        self, seen: Observation, alone: Array, frames: Array, pairs: Pairs, usable: Array
    ) -> Observation:
        if not self._in_detail:
            return seen
        votes, cells = voting_for(self._directions, pairs).cells(frames, usable)
        return replace(seen, alone=alone, votes=votes, cells=cells)

    def _speech(self, by_pair: list[Frames], chosen: list[int]) -> Array | None:
        """The detector listens to one pair in each frame."""
        if not self._detector:
            return None
        heard = [
            (by_pair[pair].levelled[at], by_pair[pair].span[at]) for at, pair in enumerate(chosen)
        ]
        return self._detector.push(*map(np.stack, zip(*heard, strict=True)))

    def _new_pair_set(self, live: tuple[int, ...]) -> PairSet:
        """GCC-PHAT stands in for a network at the spacings that it was not trained on."""
        method = self._method
        chosen = choose_pairs(self._directions.mics, live, self._in_range)
        scorers = {
            mics: method.scorer(self._pairs[mics], self._directions.mics.spacing_m(*mics))
            if mics in self._in_range
            else gcc_phat(self._pairs[mics], method.frame_length)
            for mics in chosen
        }
        own = [mics in self._in_range for mics in chosen]
        return PairSet(self._directions, scorers, own)


def free_air_pairs(
    directions: Directions, speed_of_sound: float, sample_rate: int
) -> dict[tuple[int, int], Pair]:
    """For each two microphones, the pair in free air that has the same longest delay."""
    mics, pairs = directions.mics, {}
    for each in mics.pairs:
        longest_m = directions.longest_lag(*each) / sample_rate * speed_of_sound
        spacing_m = max(mics.spacing_m(*each), longest_m)
        pairs[each] = Pair(round(spacing_m, 6), speed_of_sound, sample_rate)
    return pairs


def _require_fit(method: Method, pairs: dict[tuple[int, int], Pair], microphones: int) -> None:
    if method.model and not method.needs_speech:
        raise InputError(
            f"{method.model.name} gives only a delay; directions need evidence over all lags"
        )
    for mic in range(microphones):
        own = [pair for mics, pair in pairs.items() if mic in mics]
        if not any(map(method.fits, own)):
            raise InputError(
                f"microphone {mic} has no partner within the network's range of spacings "
                f"(the nearest is {min(pair.spacing_m for pair in own):.3g} m away); coordinates "
                "are in metres, and the method gcc-phat takes other spacings"
            )


def _one_talker(directions: Directions, options: Options) -> OneTalker[Bearings]:
    motion = direction_motion(directions, options.method.context)
    return OneTalker(motion, DirectionReadout(directions), options)


def array_analysis(mics: MicArray, sample_rate: float, options: Options) -> Analysis[Bearings]:
    return analysis_with(_one_talker, mics, sample_rate, options)


def analysis_with(
    follower: Callable[[Directions, Options], Follower[B]],
    mics: MicArray,
    sample_rate: float,
    options: Options,
    *,
    in_detail: bool = False,
) -> Analysis[B]:
    method = options.method
    directions = directions_for(mics, options.speed_of_sound, method.sample_rate)
    pairs = free_air_pairs(directions, options.speed_of_sound, method.sample_rate)
    _require_fit(method, pairs, len(mics))
    widest = max(pairs.values(), key=lambda pair: pair.spacing_m)
    require_within_frame(widest, method.frame_length)
    diagnostics = ArrayDiagnostics(
        directions, pairs, method.frame_length, speech=method.needs_speech
    )
    return Analysis(
        framer=Framer(mics, sample_rate, method.sample_rate, method.frame_length, spare_ok=False),
        observer=ArrayObserver(method, directions, pairs, diagnostics, in_detail),
        follower=follower(directions, options),
        diagnostics=diagnostics,
        options=options,
        longest_lag=search_limit(widest, method.frame_length),
    )
