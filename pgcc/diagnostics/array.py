"""Which of an array's microphones and pairs can be trusted, and what to tell the user."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics import messages
from pgcc.diagnostics.channel_monitor import ChannelMonitor
from pgcc.diagnostics.faults import Fault, Progress, frames_to_warn
from pgcc.diagnostics.geometry_monitor import Fit, GeometryMonitor
from pgcc.diagnostics.pair_monitor import PairMonitor
from pgcc.diagnostics.stretch import StretchTally
from pgcc.evidence.pair_set import PairSetEvidence
from pgcc.geometry.directions import Directions
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import PLAINLY_STRETCHED, Pair
from pgcc.geometry.pairing import Pairs, incidence
from pgcc.geometry.shape import Shape
from pgcc.results import Bearings

_PLAINLY_PRESENT = 4  # log-odds
_VOTE_MEMORY = 0.9  # the weight of the earlier verdicts on the geometry, at each new one


@lru_cache(maxsize=256)
def _tell_azimuth(mics: MicArray, heard: tuple[bool, ...]) -> bool:
    """Whether these of the microphones tell the azimuth as well as all of them would."""
    return sum(heard) > 1 and Shape.of(mics.centred_m[list(heard)]).tells_azimuth_like(mics.shape)


class ArrayDiagnostics:
    def __init__(
        self,
        directions: Directions,
        pairs: dict[tuple[int, int], Pair],
        frame_length: int,
        *,
        speech: bool,
    ) -> None:
        self._directions, self._mics, self._pairs = directions, directions.mics, pairs
        self._frame_length, self._speech = frame_length, speech
        self._channels = ChannelMonitor(len(self._mics), pairs[0, 1].sample_rate, frame_length)
        self._monitors: dict[tuple[int, int], PairMonitor] = {}
        self._geometry: dict[Pairs, GeometryMonitor] = {}  # of the pairs now in use
        self._dead_frames, self._heard_frames = np.zeros(len(self._mics), int), 0
        self._judged_frames = self._misfit_frames = self._near_frames = 0
        self._misfit_vote = 0.0
        self._stretch = StretchTally(0.5)
        self._reported: set[Fault] = set()

    def dead(self, frames: Array) -> Array:
        """``(frames, microphones)``: those that the pairs should leave out."""
        dead = self._channels.dead(frames)
        self._dead_frames += dead.sum(axis=0)
        self._heard_frames += int(dead.any(axis=1).sum())
        return dead

    def check(self, evidence: PairSetEvidence) -> tuple[Array, Array]:
        """Which ``(frames, pairs)`` are usable, and each frame's `Fault`."""
        members = incidence(evidence.pairs, len(self._mics)).astype(bool)
        monitors = map(self._monitor, evidence.pairs)
        faults: Array = np.stack(list(map(PairMonitor.check, monitors, evidence.frames)), axis=1)
        usable = (faults == Fault.NONE) & ~(self._deaf(evidence, members) @ members.T)

        heard = map(tuple, (usable @ members).tolist())
        enough: Array = np.array([_tell_azimuth(self._mics, each) for each in heard])
        enough &= (faults == Fault.BEYOND).mean(axis=1) < 0.25
        verdicts: Array = np.where(enough, Fault.NONE, np.maximum(faults.max(axis=1), Fault.SILENT))

        if evidence.pairs not in self._geometry:
            monitor = GeometryMonitor(self._directions, evidence.pairs, evidence.lags)
            self._geometry = {evidence.pairs: monitor}
        present = enough & (evidence.presence(usable) > 0)
        fit = self._geometry[evidence.pairs].check(evidence.to_add, usable, present)
        return usable, np.where(self._distrusted(fit) & enough, Fault.MISFIT, verdicts)

    def _monitor(self, pair: tuple[int, int]) -> PairMonitor:
        if pair not in self._monitors:
            self._monitors[pair] = PairMonitor(self._pairs[pair], self._frame_length)
        return self._monitors[pair]

    def _deaf(self, evidence: PairSetEvidence, members: Array) -> Array:
        """``(frames, microphones)`` that share only a hum with the others, who hear the talker."""
        talking = (evidence.presences > _PLAINLY_PRESENT).any(axis=1)
        listened = np.isfinite(evidence.presences) @ members
        deaf = talking[:, None] & listened & ~((evidence.presences > 0) @ members)
        self._dead_frames += deaf.sum(axis=0)
        self._heard_frames += int(talking.sum()) if members.any(axis=0).all() else 0
        return np.asarray(deaf)

    def _distrusted(self, fit: Fit) -> Array:
        """The frames in which the geometry is in doubt. A verdict outlasts a pause."""
        fits = fit.judged & ~fit.misfit
        far = fit.stretch[fits & ~fit.near]
        self._stretch.add(far[far > PLAINLY_STRETCHED], len(far))
        self._near_frames += int(np.sum(fits & fit.near))
        distrusted = np.empty(len(fits), bool)
        for frame, (judged, misfit) in enumerate(zip(fit.judged, fit.misfit, strict=True)):
            if judged:
                self._judged_frames += 1
                weight = max(1 - _VOTE_MEMORY, 1 / self._judged_frames)
                self._misfit_vote += weight * (misfit - self._misfit_vote)
            distrusted[frame] = self._misfit_vote > 0.5
        self._misfit_frames += int(np.sum(distrusted & fit.judged))
        return distrusted

    def review(self, answers: Bearings, progress: Progress) -> Iterator[str]:
        dead = self._dead_frames >= frames_to_warn(self._heard_frames / 2, progress.last)
        channels = self._mics.channel_numbers
        yield from (messages.left_out(channels[mic]) for mic in np.flatnonzero(dead))
        if too_few := not _tell_azimuth(self._mics, tuple(~dead)):
            yield messages.TOO_FEW
        if answers.has_mirror:
            yield messages.mirror(self._mics.shape, answers.half_plane_deg)

        faults = self._lasting_faults(dead, progress.last)
        for fault, pairs in faults.items():
            if fault not in self._reported:
                self._reported.add(fault)
                yield messages.shared_fault(fault, pairs)

        most_frames = frames_to_warn(self._judged_frames / 2, progress.last)
        if misfit := self._misfit_frames >= frames_to_warn(self._judged_frames / 4, progress.last):
            yield messages.MISFIT
        elif self._near_frames >= most_frames:
            yield messages.NEAR
        elif stretch := self._stretch.due(progress):
            yield messages.array_stretched(self._mics, stretch)
        related = any(monitor.ever_related for monitor in self._monitors.values())
        if not (faults or too_few or misfit) and progress.found_nothing(related):
            yield messages.nothing_found(speech=self._speech, related=related)

    def _lasting_faults(self, dead: Array, last: bool) -> dict[Fault, list[tuple[int, int]]]:
        """The pairs of channels that have each fault."""
        live = {pair: each for pair, each in self._monitors.items() if not dead[list(pair)].any()}
        found: dict[Fault, list[tuple[int, int]]] = {}
        for pair, monitor in live.items():
            for fault in monitor.lasting(last):
                found.setdefault(fault, []).append(pair)
        if len(found.get(Fault.SILENT, ())) < len(live):
            found.pop(Fault.SILENT, None)
        if Fault.INVERTED in found:  # echoes can mimic it in one pair; wiring shows in most
            inverted, watched = (
                np.abs(incidence(tuple(pairs), len(dead))).sum(axis=0)
                for pairs in (found[Fault.INVERTED], live)
            )
            if not np.any(inverted > watched / 2):
                del found[Fault.INVERTED]
        channels = self._mics.channel_numbers
        return {
            fault: [(channels[first], channels[second]) for first, second in pairs]
            for fault, pairs in found.items()
        }
