"""Which of an array's pairs can be trusted, and what to tell the user."""

from collections.abc import Iterator

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics import messages
from pgcc.diagnostics.faults import Fault, Progress, frames_to_warn
from pgcc.diagnostics.pair_monitor import PairMonitor
from pgcc.evidence.scorer import Frames
from pgcc.geometry.directions import line_bearing_deg, membership
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.results import Bearings

_PLAINLY_PRESENT = 4  # log-odds
_PLAINLY_RELATED = 2.5  # times what chance allows


class ArrayDiagnostics:
    def __init__(
        self, mics: MicArray, pairs: dict[tuple[int, int], Pair], frame_length: int, *, speech: bool
    ) -> None:
        self._channels, self._speech = mics.channel_numbers, speech
        self._monitors = {each: PairMonitor(pair, frame_length) for each, pair in pairs.items()}
        self._members, self._line_deg = membership(list(pairs)), line_bearing_deg(mics.centred_m)
        level = np.array([mics.centred_m[j, :2] - mics.centred_m[i, :2] for i, j in pairs])
        lengths = np.linalg.norm(level, axis=1)
        crossings = np.abs(level @ (level[:, ::-1] * [1, -1]).T)
        self._crossing = crossings > 0.03 * np.outer(
            lengths, lengths
        )  # pairs that are not parallel
        self._dead_frames, self._heard_frames = np.zeros(len(mics), int), 0
        self._reported: set[Fault] = set()

    def check(self, frames: Array, by_pair: list[Frames], presences: Array) -> tuple[Array, Array]:
        """Which ``(frames, pairs)`` are usable, and each frame's `Fault`."""
        checks = map(PairMonitor.check, self._monitors.values(), by_pair)
        faults, related = (np.stack(column, axis=1) for column in zip(*checks, strict=True))

        # A microphone is dead while it has nothing in common with any other, and they plainly do;
        # or while it shares only hum with them, and they hear the talker.
        heard = related.max(axis=1) > _PLAINLY_RELATED
        dead = heard[:, None] & ~((related > 1) @ self._members)
        talking = presences.max(axis=1) > _PLAINLY_PRESENT
        dead |= talking[:, None] & ~((presences > 0) @ self._members)
        dead |= (np.ptp(frames, axis=2) == 0) & (faults != Fault.SILENT).any(axis=1)[:, None]
        self._dead_frames += dead.sum(axis=0)
        self._heard_frames += int(np.sum(talking | dead.any(axis=1)))

        usable = (faults == Fault.NONE) & ~(dead @ self._members.T)
        # Parallel pairs alone would name a direction that they cannot tell from its mirror image.
        spanning = usable if self._line_deg is not None else usable & (usable @ self._crossing)
        enough = spanning.any(axis=1) & ((faults == Fault.BEYOND).mean(axis=1) < 0.25)
        return usable, np.where(enough, Fault.NONE, np.maximum(faults.max(axis=1), Fault.SILENT))

    def review(self, answers: Bearings, progress: Progress) -> Iterator[str]:
        channels, last = self._channels, progress.last
        dead = self._dead_frames >= frames_to_warn(self._heard_frames / 2, last)
        yield from (messages.left_out(channels[mic]) for mic in np.flatnonzero(dead))
        left = ~(self._members @ dead)
        spans = left.any() if self._line_deg is not None else self._crossing[left][:, left].any()
        if dead.any() and not spans:
            yield messages.TOO_FEW
        if self._line_deg is not None:
            yield messages.half_plane(self._line_deg)
        found: dict[Fault, list[tuple[int, int]]] = {}
        for (first, second), monitor in self._monitors.items():
            for fault in [] if dead[first] or dead[second] else monitor.lasting(last):
                found.setdefault(fault, []).append((channels[first], channels[second]))
        for fault, pairs in found.items():
            if fault == Fault.SILENT and len(pairs) < len(self._monitors):
                continue
            if fault not in self._reported:
                self._reported.add(fault)
                yield messages.shared_fault(fault, pairs)
        related = any(monitor.ever_related for monitor in self._monitors.values())
        if not found and spans and progress.found_nothing(related):
            yield messages.nothing_found(speech=self._speech, related=related)
