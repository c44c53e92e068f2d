"""What to tell the user of a pair."""

from collections.abc import Iterator

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics import messages
from pgcc.diagnostics.faults import Fault, Progress
from pgcc.diagnostics.pair_monitor import PairMonitor
from pgcc.diagnostics.stretch import StretchTally
from pgcc.diagnostics.sync_monitor import SyncMonitor
from pgcc.evidence.scorer import Frames, Scorer
from pgcc.geometry.angles import AngleScale
from pgcc.geometry.limits import centimetre_hint, search_limit
from pgcc.geometry.mic_array import MicArray
from pgcc.results import Track


class PairDiagnostics:
    def __init__(
        self, mics: MicArray, scale: AngleScale, frame_length: int, network: Scorer | None
    ) -> None:
        """``network`` is the method's evidence, if it is that of a network that hears speech."""
        self._mics, self._scale, self._speech = mics, scale, network is not None
        self._monitor = PairMonitor(scale.pair, frame_length, network)
        self._sync = SyncMonitor(2, search_limit(scale.pair, frame_length), scale.pair.sample_rate)
        self._stretch = StretchTally(0.25)
        self._far_off = 0  # active frames whose delay would not fit a hundredth of the spacing

    def check(self, whole: Array, frames: Frames) -> Array:
        """Each frame's `Fault`. ``frames`` are the parts of the ``whole`` ones that are located;
        noise that the wires share is first faded out of them."""
        self._monitor.shared_noise.fade(frames)
        astray = self._sync.check(whole).any(axis=1)
        return np.where(astray, Fault.UNSYNCED.value, self._monitor.check(frames))

    def only_wire_noise(self, frames: Frames) -> Array:
        """Which of the frames that were just checked were faded out whole."""
        if not self._monitor.shared_noise.found:
            return np.zeros(len(frames.raw), bool)
        return np.asarray(~frames.whitened.any(axis=1))

    def review(self, answers: Track, progress: Progress) -> Iterator[str]:
        pair = self._scale.pair
        lags = answers.tdoa_s[answers.active] * pair.sample_rate
        self._far_off += int(np.count_nonzero(np.abs(lags) > pair.max_lag / 100 + 0.5))
        too_long = lags[answers.past_limit[answers.active]]
        self._stretch.add(np.abs(too_long) / self._scale.limit(too_long), len(lags))

        if self._sync.offsets_s:
            yield messages.unsynced(self._mics.channel_numbers, self._sync.offsets_s)
            return
        if faults := self._monitor.lasting(progress.last):
            yield from (messages.fault(fault, *self._mics.channel_numbers) for fault in faults)
            return
        if stretch := self._stretch.due(progress):
            yield messages.pair_stretched(self._mics.spacing_m(), stretch)
        if progress.found_nothing(related := self._monitor.ever_related):
            shared = self._monitor.shared_noise.found
            yield messages.nothing_found(
                progress, speech=self._speech, related=related, shared_noise=shared
            )
        if progress.active_frames and self._monitor.one_signal.likely(progress.last):
            yield messages.one_signal("the channels")
        hint = centimetre_hint(pair.spacing_m)
        if hint and progress.last and self._far_off < progress.active_frames / 4:
            yield f"the delays would fit a far smaller spacing than {pair.spacing_m:g} m.{hint}"
