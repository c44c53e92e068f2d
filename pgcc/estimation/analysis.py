"""Drives the parts, block by block: input, evidence, tracker, readout and diagnostics.

Pairs, arrays, files and streams differ only in the parts that they are given.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.faults import Progress
from pgcc.errors import InputError, WarningLog
from pgcc.estimation.memory import keep_freed_memory
from pgcc.estimation.methods import Method
from pgcc.estimation.observation import Observation
from pgcc.estimation.threads import one_blas_thread
from pgcc.evidence.onsets import OnsetFocus
from pgcc.geometry.limits import checked_speed
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.io.audio import Recording
from pgcc.io.framing import Framer
from pgcc.results import Series

S = TypeVar("S", bound=Series)
S_contra = TypeVar("S_contra", bound=Series, contravariant=True)

_STEP = 256  # frames that are analysed at a time
_ABSENT = -10  # log-odds


@dataclass(frozen=True)
class Options:
    method: Method
    speed_of_sound: float = SPEED_OF_SOUND
    gate: bool = True
    live: bool = False  # whether the audio may never end
    on_scores: Callable[[Array], None] | None = None  # is shown each batch's log-likelihoods

    def __post_init__(self) -> None:
        object.__setattr__(self, "speed_of_sound", checked_speed(self.speed_of_sound))


class Observer(Protocol):
    def observe(self, frames: Array, focused: Array) -> Observation:
        """``focused`` are the frames to locate: the same, or with a clap cut down to its start."""


class Step(NamedTuple, Generic[S]):
    answers: S
    frames: int  # that they cover
    active_frames: int


class Follower(Protocol[S]):
    """From observations to answers, which may come late."""

    grid: Array  # what the last axis of the scores stands for
    shape: tuple[int, ...]  # of a frame's scores

    def no_answers(self) -> S: ...

    def push(self, seen: Observation, *, last: bool) -> Step[S]: ...


class Diagnostics(Protocol[S_contra]):
    def review(self, answers: S_contra, progress: Progress) -> Iterable[str]:
        """Take in the newest answers, and word the faults seen so far."""


class Analysis(Generic[S]):
    def __init__(
        self,
        *,
        framer: Framer,
        observer: Observer,
        follower: Follower[S],
        diagnostics: Diagnostics[S],
        options: Options,
        longest_lag: float,
    ) -> None:
        method = options.method
        self.grid, self.frame_s = follower.grid, method.frame_s
        self._framer, self._observer, self._follower = framer, observer, follower
        self._diagnostics, self._options = diagnostics, options
        self._onsets = OnsetFocus(longest_lag, method.frame_length) if method.any_sound else None
        self._no_frames = Observation(
            np.empty((0, *follower.shape), np.float32), np.empty(0), np.empty(0, int)
        )
        self._log = WarningLog()
        self._held: list[Array] = []  # frames that wait for a step to fill
        self._frames = self._active_frames = 0
        self._flushed = False
        keep_freed_memory()

    @one_blas_thread()
    def push(self, block: Array) -> S:
        """The answers that this block of ``(samples, channels)`` completed. Unless the audio is
        live, frames wait for a whole step: short ones cost many times more for each frame."""
        if self._flushed:
            raise InputError("this stream was flushed; start a new one")
        if len(frames := self._framer.push(block)):
            self._held.append(frames)
        self._log.extend(self._framer.warnings)
        count = sum(map(len, self._held))
        if not (ready := count if self._options.live else count - count % _STEP):
            return self._with_warnings(self._no_answers)
        frames = self._taken(ready)
        steps = range(0, ready, _STEP)
        parts = [self._advance(frames[start : start + _STEP], last=False) for start in steps]
        return parts[0] if len(parts) == 1 else parts[0].joined(parts)

    @one_blas_thread()
    def flush(self) -> S:
        """End the stream, and return the frames that were still held back."""
        if self._flushed:
            return self._with_warnings(self._no_answers)
        self._flushed = True
        return self._advance(np.concatenate([*self._held, self._framer.flush()]), last=True)

    def run(self, recording: Recording) -> Iterator[S]:
        """Push a whole recording."""
        self._log.extend(recording.warnings)
        yield from map(self.push, recording.blocks)
        yield self.flush()
        if not self._frames:
            lasts_ms = 1e3 * self._framer.samples / self._framer.sample_rate
            raise InputError(
                f"the recording is too short: {lasts_ms:.1f} ms, "
                f"and a frame takes {1e3 * self.frame_s:g} ms"
            )

    @cached_property
    def _no_answers(self) -> S:
        return self._follower.no_answers()

    def _taken(self, count: int) -> Array:
        """The first of the frames that are held."""
        frames = self._held[0] if len(self._held) == 1 else np.concatenate(self._held)
        self._held = [frames[count:]] if count < len(frames) else []
        return frames[:count]

    def _with_warnings(self, answers: S) -> S:
        messages = self._log.messages
        return replace(answers, warnings=messages) if messages else answers

    def _observe(self, frames: Array) -> Observation:
        if not self._onsets:
            return self._observer.observe(frames, frames)
        focused, echo = self._onsets.push(frames)
        seen = self._observer.observe(frames, focused)
        if self._options.method.context != "frame":
            seen.scores[echo] = 0
        return replace(seen, presence=np.where(echo, _ABSENT, seen.presence))

    def _advance(self, frames: Array, *, last: bool) -> S:
        seen = self._observe(frames) if len(frames) else self._no_frames
        answers, count, active = self._follower.push(seen, last=last)
        self._frames += count
        self._active_frames += active
        if self._frames:
            live, too_high = self._options.live, self._framer.band.mostly_lost
            progress = Progress(self._frames, self._active_frames, live, last, too_high)
            self._log.extend(self._diagnostics.review(answers, progress))
        return self._with_warnings(answers.gated() if self._options.gate else answers)
