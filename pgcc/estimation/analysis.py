"""Drives the layers, block by block: input, evidence, tracker, readout."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics.pair_monitor import LASTING, Fault
from pgcc.errors import InputError, warn
from pgcc.estimation.methods import Method
from pgcc.io.framing import Framer
from pgcc.results import Series
from pgcc.tracking.tracker import Motion, Tracker

S = TypeVar("S", bound=Series)

_BATCH = 128  # frames scored at a time
_STEP = 256  # frames that go to the trackers at a time
_SPEECH = Motion(prior=np.array([0.5, 0.5]), jump=0.2)
_SPEECH_BIAS = 1.0  # the log-odds of speech among the training frames
_HINDSIGHT = 32  # frames before a fault was certain that offline methods also distrust


class Analysis(ABC, Generic[S]):
    """All that pairs and arrays have in common. They differ in their grid."""

    grid: Array  # what the last axis of the scores stands for
    live = False  # whether the audio may never end

    def __init__(
        self,
        method: Method,
        motion: Motion,
        sample_rate: float,
        channels: Sequence[int] | None,
        microphones: int,
        gate: bool,
    ) -> None:
        self.method, self.gate = method, gate
        self.watch: Callable[[Array], None] | None = None  # is shown each batch's scores
        self._framer = Framer(
            sample_rate, channels, microphones, method.sample_rate, method.frame_length
        )
        self._place, self._speech = (
            Tracker(motion, method.context),
            Tracker(_SPEECH, method.context),
        )
        self._no_scores = np.empty((0, *motion.prior.shape), np.float32)
        self._faults = np.empty(0, int)  # of the frames that the trackers still hold
        self._frames = self._active_frames = 0
        self._warned: set[str] = set()
        self._flushed = False

    @abstractmethod
    def _observe(self, frames: Array) -> tuple[Array, Array, Array]:
        """Scores on the grid, the log-odds of something to locate, and each frame's `Fault`."""

    @abstractmethod
    def _read(self, time_s: Array, posterior: Array, active: Array) -> S: ...

    @abstractmethod
    def _review(self, last: bool) -> None:
        """Warn of the faults seen so far."""

    def push(self, block: Array) -> S:
        """The frames that this block of ``(samples, channels)`` completed."""
        if self._flushed:
            raise InputError("this stream was flushed; start a new one")
        frames = self._framer.push(block)
        if not len(frames):  # most of a live stream's blocks
            return self._nothing
        steps = range(0, len(frames), _STEP)
        parts = [self._advance(frames[start : start + _STEP], last=False) for start in steps]
        return parts[0] if len(parts) == 1 else parts[0].joined(parts)

    def flush(self) -> S:
        """End the stream, and return the frames that were still held back."""
        if self._flushed:
            return self._nothing
        self._flushed = True
        return self._advance(self._framer.flush(), last=True)

    def run(self, blocks: Iterable[Array]) -> Iterator[S]:
        """Push a whole recording."""
        yield from map(self.push, blocks)
        yield self.flush()
        if not self._frames:
            lasts_ms, needs_ms = (
                1e3 * self._framer.samples / self._framer.sample_rate,
                1e3 * self.frame_s,
            )
            raise InputError(
                f"the recording is too short: {lasts_ms:.1f} ms, and a frame takes {needs_ms:g} ms"
            )

    @property
    def frame_s(self) -> float:
        return self.method.frame_length / self.method.sample_rate

    @cached_property
    def _nothing(self) -> S:
        return self._read(np.empty(0), self._no_scores, np.empty(0, bool))

    def _advance(self, frames: Array, *, last: bool) -> S:
        batches = [frames[start : start + _BATCH] for start in range(0, len(frames), _BATCH)]
        seen = [(self._no_scores, np.empty(0), self._faults), *map(self._observe, batches)]
        scores, presence, self._faults = map(np.concatenate, zip(*seen, strict=True))
        if self.watch and batches:
            self.watch(scores)
        series = self._track(scores, presence, last=last)
        if self._frames and (last or batches):
            self._review(last)
        return series

    def _track(self, scores: Array, presence: Array, *, last: bool) -> S:
        posterior = self._place.push(scores, last=last)
        if self.method.needs_speech:
            presence = presence - _SPEECH_BIAS
        if self.method.context != "frame":
            presence = self._speech.push(presence[:, None] * (0, 1), last=last)[:, 1] - 0.5
        count = len(posterior)
        active = (presence > 0) & (self._faults[:count] == Fault.NONE.value)
        if self.method.context == "offline" and count:
            miswired = np.convolve(self._faults >= Fault.INVERTED, np.ones(_HINDSIGHT))[
                _HINDSIGHT - 1 :
            ]
            active &= (
                miswired[:count] < np.minimum(_HINDSIGHT, len(self._faults) - np.arange(count)) / 4
            )
        time_s = (self._frames + 0.5 + np.arange(count)) * self.frame_s
        self._faults = self._faults[count:]
        series = self._read(time_s, posterior, active)
        self._frames += count
        self._active_frames += int(series.active.sum())
        return series

    def _gated(self, values: Array, active: Array) -> Array:
        return np.where(active, values, np.nan) if self.gate else values

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message)

    def _explain_inactivity(self, related: bool, last: bool) -> None:
        """At the end; or early, on a live stream whose channels stay unrelated."""
        is_live = self.live and not related and self._frames >= LASTING
        if self._active_frames or not (last or is_live):
            return
        cause = "" if related else " The channels have nothing in common: is a microphone dead?"
        if self.method.needs_speech:
            self._warn_once(f"found no speech; for other sounds use the method gcc-phat.{cause}")
        else:
            self._warn_once(f"found no sound that comes from one direction.{cause}")
