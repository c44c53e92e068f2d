"""The parts that find a direction with an array of microphones."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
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
from pgcc.estimation.threads import one_blas_thread
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.groups import one_by_one
from pgcc.evidence.pair_set import PairSet
from pgcc.evidence.scorer import Frames
from pgcc.evidence.votes import VOTING_PAIRS, Voting, voting_for
from pgcc.geometry.directions import Directions, directions_for
from pgcc.geometry.limits import require_within_frame, search_limit
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.geometry.pairing import Mics, Pairs, choose_pairs, incidence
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
        pairs: dict[Mics, Pair],
        diagnostics: ArrayDiagnostics,
        in_detail: bool = False,
    ) -> None:
        self._in_detail = in_detail
        self._method, self._directions, self._pairs = method, directions, pairs
        self._diagnostics = diagnostics
        self._detector = method.new_detector()
        self._in_range = frozenset(mics for mics, pair in pairs.items() if method.fits(pair))
        self._pair_set = lru_cache(maxsize=8)(self._new_pair_set)
        self._voting = lru_cache(maxsize=8)(self._new_voting)

    def observe(self, frames: Array, focused: Array) -> Observation:
        whole = Frames(frames, self._method.sample_rate)
        left_out, faults = self._diagnostics.screen(whole)
        changes = 1 + np.flatnonzero((left_out[1:] != left_out[:-1]).any(axis=1))
        runs = [whole]
        if len(changes) or focused is not frames:
            runs = [Frames(each, whole.sample_rate) for each in np.split(focused, changes)]
        seen = Observation.joined(list(map(self._observe_run, runs, left_out[[0, *changes]])))
        return replace(seen, faults=np.maximum(seen.faults, faults))

    def _observe_run(self, frames: Frames, left_out: Array) -> Observation:
        """Of frames in which the same microphones are left out."""
        live = tuple(np.flatnonzero(~left_out).tolist())
        seen, pairs, usable = self._located(frames, live) if live[1:] else self._silent(frames)
        if self._detector:  # it listens to one pair in each frame
            heard = np.arange(len(seen))[:, None], np.array(pairs)[usable.argmax(axis=1)]
            speech = self._detector.push(frames.levelled[heard], frames.span[heard])
            seen = replace(seen, speech=speech)
        if self._in_detail:
            voters = usable @ (incidence(pairs, len(left_out)) != 0)
            votes, cells = self._voting(live).cells(frames, voters)
            seen = replace(seen, votes=votes, cells=cells)
        return seen

    def _located(self, frames: Frames, live: tuple[int, ...]) -> tuple[Observation, Pairs, Array]:
        """With the pairs that were heard, and which ``(frames, pairs)`` were usable."""
        pair_set, context = self._pair_set(live), self._method.context
        pairs, watch = pair_set.pairs, self._diagnostics.watch
        # A copy or a leak is mostly that of the next channel, which is seldom paired with it.
        neighbours = {*pairwise(live), (live[0], live[-1])} & self._in_range
        watched = tuple(sorted({*pairs, *neighbours}))
        by_pair = {pair: frames.pair(*pair) for pair in watched}
        by_network = self._method.needs_speech and self._in_range.issuperset(pairs)
        found = watch.some_frames(frames, watched) if by_network else watch.every_frame(by_pair)
        evidence = pair_set.score(frames, by_pair)
        usable, faults = self._diagnostics.check(evidence, watched, found)
        fused = partial(pair_set.fusion.fuse, usable=usable, context=context)
        scores = fused(evidence.alone if context == "frame" else evidence.to_add)
        alone = fused(evidence.alone) if self._in_detail else None
        return Observation(scores, evidence.presence(usable), faults, alone=alone), pairs, usable

    def _silent(self, frames: Frames) -> tuple[Observation, Pairs, Array]:
        count = len(frames.raw)
        nothing = np.zeros((count, *self._directions.prior.shape), np.float32)
        alone, faults = nothing if self._in_detail else None, np.full(count, Fault.SILENT)
        seen = Observation(nothing, np.zeros(count), faults, alone=alone)
        return seen, ((0, 1),), np.zeros((count, 1), bool)

    def _new_voting(self, live: tuple[int, ...]) -> Voting:
        pairs = choose_pairs(self._directions.mics, live, self._in_range, VOTING_PAIRS)
        return voting_for(self._directions, pairs or ((0, 1),))

    def _new_pair_set(self, live: tuple[int, ...]) -> PairSet:
        """GCC-PHAT stands in for a network at the spacings that it was not trained on."""
        method, chosen = self._method, choose_pairs(self._directions.mics, live, self._in_range)
        own = {mics: self._pairs[mics] for mics in chosen if mics in self._in_range}
        others = {
            mics: gcc_phat(self._pairs[mics], method.frame_length)
            for mics in chosen
            if mics not in own
        }
        groups = [*method.group_scorers(own), one_by_one(others)]
        return PairSet(self._directions, groups, self._in_range)


def free_air_pairs(
    directions: Directions, speed_of_sound: float, sample_rate: int
) -> dict[Mics, Pair]:
    """For each two microphones, the pair in free air that has the same longest delay."""
    mics, pairs = directions.mics, {}
    for each in mics.pairs:
        longest_m = directions.longest_lag(*each) / sample_rate * speed_of_sound
        spacing_m = max(mics.spacing_m(*each), longest_m)
        pairs[each] = Pair(round(spacing_m, 6), speed_of_sound, sample_rate)
    return pairs


def _require_fit(method: Method, pairs: dict[Mics, Pair], microphones: int) -> None:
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


@one_blas_thread()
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
