"""What to tell the user of a pair."""

from collections.abc import Iterator

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics import messages
from pgcc.diagnostics.faults import Progress
from pgcc.diagnostics.pair_monitor import PairMonitor
from pgcc.evidence.scorer import Frames
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair, centimetre_hint
from pgcc.results import Track


class PairDiagnostics:
    def __init__(self, mics: MicArray, pair: Pair, frame_length: int, *, speech: bool) -> None:
        self._channels, self._pair, self._speech = mics.channel_numbers, pair, speech
        self._monitor = PairMonitor(pair, frame_length)
        self._far_off = 0  # active frames whose delay would not fit a hundredth of the spacing

    def check(self, frames: Frames) -> Array:
        """Each frame's `Fault`."""
        return self._monitor.check(frames)[0]

    def review(self, answers: Track, progress: Progress) -> Iterator[str]:
        pair = self._pair
        lags = np.abs(answers.tdoa_s[answers.active]) * pair.sample_rate
        self._far_off += int(np.count_nonzero(lags > pair.max_lag / 100 + 0.5))
        if faults := self._monitor.lasting(progress.last):
            yield from (messages.fault(fault, *self._channels) for fault in faults)
            return
        if progress.found_nothing(related := self._monitor.ever_related):
            yield messages.nothing_found(speech=self._speech, related=related)
        hint = centimetre_hint(pair.spacing_m)
        if hint and progress.last and self._far_off < progress.active_frames / 4:
            yield f"the delays would fit a far smaller spacing than {pair.spacing_m:g} m.{hint}"
