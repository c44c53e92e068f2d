"""Which of an array's microphones and pairs can be trusted, and what to tell the user."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics import messages
from pgcc.diagnostics.channel_monitor import ChannelMonitor
from pgcc.diagnostics.dead_tally import DeadTally
from pgcc.diagnostics.deafness import Deafness
from pgcc.diagnostics.faults import LEAKS, Fault, Progress
from pgcc.diagnostics.geometry_monitor import GeometryMonitor
from pgcc.diagnostics.geometry_verdict import GeometryVerdict
from pgcc.diagnostics.pair_watch import PairWatch
from pgcc.diagnostics.sync_monitor import SyncMonitor
from pgcc.evidence.pair_set import PairSetEvidence
from pgcc.evidence.scorer import Frames
from pgcc.geometry.directions import Directions
from pgcc.geometry.limits import search_limit
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.geometry.pairing import Mics, Pairs, incidence
from pgcc.geometry.shape import Shape
from pgcc.results import Bearings

_FAR_CLEARER = 1.2  # times the best other pair's peaks
_SPOIL_THE_FIT = {Fault.INVERTED, Fault.IDENTICAL, *LEAKS}


@lru_cache(maxsize=256)
def _tell_azimuth(mics: MicArray, heard: tuple[bool, ...]) -> bool:
    """Whether these of the microphones tell the azimuth as well as all of them would."""
    return sum(heard) > 1 and Shape.of(mics.centred_m[list(heard)]).tells_azimuth_like(mics.shape)


def _in_most_pairs(flags: Array, members: Array) -> Array:
    """From ``(..., pairs)`` to the ``(..., microphones)`` that have it in most of their pairs."""
    return np.asarray(flags @ members.astype(int) > members.sum(axis=0) / 2)


class ArrayDiagnostics:
    def __init__(
        self,
        directions: Directions,
        pairs: dict[Mics, Pair],
        frame_length: int,
        *,
        speech: bool,
    ) -> None:
        self._directions, self._mics, self._speech = directions, directions.mics, speech
        self._channels = ChannelMonitor(len(self._mics), pairs[0, 1].sample_rate, frame_length)
        longest = max(search_limit(pair, frame_length) for pair in pairs.values())
        self._sync = SyncMonitor(len(self._mics), longest, pairs[0, 1].sample_rate)
        self.watch = PairWatch(pairs, frame_length)
        self._monitors = self.watch.monitors
        self._geometry: dict[Pairs, GeometryMonitor] = {}  # of the pairs now in use
        self._dead, self._verdict = DeadTally(len(self._mics)), GeometryVerdict(self._mics)
        self._deafness = Deafness()
        self._reported: set[Fault] = set()

    def screen(self, frames: Frames) -> tuple[Array, Array]:
        """The ``(frames, microphones)`` that the pairs should leave out, and each frame's `Fault`
        as far as the channels alone show it."""
        dead, astray = self._channels.dead(frames), self._sync.check(frames.raw)
        self._dead.add_dead(dead)
        no_majority = (astray | dead).all(axis=1, keepdims=True) & astray
        faults = np.where(no_majority.any(axis=1), Fault.UNSYNCED, Fault.NONE)
        return dead | (astray & ~no_majority), faults

    def check(
        self, evidence: PairSetEvidence, watched: Pairs, faults: Array
    ) -> tuple[Array, Array]:
        """From the ``faults`` that `watch` found: which ``(frames, pairs)`` of the evidence are
        usable, and each frame's `Fault`."""
        own = [watched.index(pair) for pair in evidence.pairs]
        first, second = np.eye(len(self._mics), dtype=bool)[np.transpose(watched)]
        all_members = first | second
        members = all_members[own]
        # Echoes can hide opposite polarity from some of a microphone's pairs.
        inverted = _in_most_pairs(faults == Fault.INVERTED, all_members)
        leaking = (faults == Fault.FIRST_LEAK) @ first | (faults == Fault.SECOND_LEAK) @ second
        left_out = inverted | leaking | self._deaf(evidence, members, inverted)

        # Identical channels are a copy, or a noiseless talker on their axis of symmetry. Do without
        # both where the others are enough; else their delay of zero must fit the geometry.
        identical = faults == Fault.IDENTICAL
        identical &= ~identical.all(axis=1, keepdims=True)
        usable = ((faults == Fault.NONE) | identical)[:, own] & ~(left_out @ members.T)
        if identical.any():
            others = usable & ~(identical @ all_members @ members.T)
            usable = np.where(self._enough(others @ members)[:, None], others, usable)

        enough = self._enough(usable @ members) & ((faults == Fault.BEYOND).mean(axis=1) < 0.25)
        verdicts: Array = np.where(enough, Fault.NONE, np.maximum(faults.max(axis=1), Fault.SILENT))

        if evidence.pairs not in self._geometry:
            monitor = GeometryMonitor(self._directions, evidence.pairs, evidence.lags)
            self._geometry = {evidence.pairs: monitor}
        present = enough & (evidence.presence(usable) > 0)
        fit = self._geometry[evidence.pairs].check(evidence.to_add, usable, present)
        # Until it was left out, a faulty microphone spoilt the fit, so that doubt has to end.
        fit = replace(fit, fits=fit.fits | (present & left_out.any(axis=1) & ~fit.misfit))
        return usable, np.where(self._verdict.distrusted(fit) & enough, Fault.MISFIT, verdicts)

    def _enough(self, heard: Array) -> Array:
        return np.array([_tell_azimuth(self._mics, tuple(each)) for each in heard.tolist()])

    def _deaf(self, evidence: PairSetEvidence, members: Array, inverted: Array) -> Array:
        if not self._speech:
            return np.zeros_like(inverted)
        deaf, talking = self._deafness.check(evidence, members)
        self._dead.add_deaf((deaf & ~inverted)[talking], int(talking.sum()))
        return deaf

    def review(self, answers: Bearings, progress: Progress) -> Iterator[str]:
        if (unsynced := self._sync.astray.any()) and Fault.UNSYNCED not in self._reported:
            self._reported.add(Fault.UNSYNCED)
            yield messages.unsynced(self._mics.channel_numbers, self._sync.offsets_s)
        dead = self._lasting_dead(progress)
        channels = self._mics.channel_numbers
        yield from (messages.left_out(channels[mic]) for mic in np.flatnonzero(dead))
        if too_few := not _tell_azimuth(self._mics, tuple(~dead)):
            yield messages.TOO_FEW
        if answers.has_mirror:
            yield messages.mirror(self._mics.shape, answers.half_plane_deg)

        faults = self._lasting_faults(dead | self._sync.astray, progress.last)
        for fault, pairs in faults.items():
            if fault not in self._reported:
                self._reported.add(fault)
                yield messages.shared_fault(fault, pairs)

        if unsynced or faults.keys() & _SPOIL_THE_FIT:
            return
        if warning := self._verdict.warning(progress):
            yield warning
        monitors = self._monitors.values()
        related = any(self._channels.ever_related) or any(each.ever_related for each in monitors)
        explained = faults or too_few or warning == messages.MISFIT
        if progress.active_frames:
            yield from self._one_signal(progress.last)
        elif not explained and progress.found_nothing(related):
            shared = any(each.shared_noise.found for each in monitors)
            # One signal has the delays of a talker straight overhead, who has no azimuth.
            causes = [] if shared else list(self._one_signal(progress.last))
            yield from causes or [
                messages.nothing_found(
                    progress, speech=self._speech, related=related, shared_noise=shared
                )
            ]

    def _one_signal(self, last: bool) -> Iterator[str]:
        """Of all channels; or of two, if the others' echoes show that it is no talker on their
        axis of symmetry."""
        tests = {pair: monitor.one_signal for pair, monitor in self._monitors.items()}
        alike = [pair for pair, test in tests.items() if test.likely(last)]
        others = [test.heights for pair, test in tests.items() if pair not in alike]
        if alike and not others:
            yield messages.one_signal("the channels")
        for first, second in alike if others else []:
            if tests[first, second].heights > _FAR_CLEARER * max(others):
                channels = self._mics.channel_numbers
                yield messages.one_signal(f"channels {channels[first]} and {channels[second]}")

    def _lasting_dead(self, progress: Progress) -> Array:
        dead = self._dead.lasting(self._channels.ever_related, progress)
        for (first, second), monitor in self._monitors.items():
            faults = monitor.lasting(progress.last)
            dead[first] |= Fault.FIRST_FAINT in faults and not self._channels.ever_related[first]
            dead[second] |= Fault.SECOND_FAINT in faults and not self._channels.ever_related[second]
        return np.asarray(dead & ~self._sync.astray)

    def _lasting_faults(self, out: Array, last: bool) -> dict[Fault, list[tuple[int, int]]]:
        """The pairs of channels that have each fault, without the microphones that are ``out``."""
        live = {pair: each for pair, each in self._monitors.items() if not out[list(pair)].any()}
        found: dict[Fault, list[tuple[int, int]]] = {}
        for pair, monitor in live.items():
            for fault in monitor.lasting(last):
                found.setdefault(fault, []).append(pair)
        if len(found.get(Fault.SILENT, ())) < len(live):
            found.pop(Fault.SILENT, None)
        if found.keys() & LEAKS:  # its sign is no matter
            found.pop(Fault.INVERTED, None)
        if Fault.INVERTED in found:  # echoes can mimic it in one pair; wiring shows in most
            flags = np.array([pair in found[Fault.INVERTED] for pair in live])
            if not _in_most_pairs(flags, incidence(tuple(live), len(out)) != 0).any():
                del found[Fault.INVERTED]
        if len(found.get(Fault.BEYOND, ())) == 1 and self._verdict.borne_out:  # an echo too
            del found[Fault.BEYOND]
        channels = self._mics.channel_numbers
        return {
            fault: [(channels[first], channels[second]) for first, second in pairs]
            for fault, pairs in found.items()
        }
