"""What can be wrong with a frame, and when that deserves a warning."""

from dataclasses import dataclass
from enum import IntEnum

LASTING = 80  # frames of a fault that deserve a warning however long the recording


class Fault(IntEnum):
    NONE = 0
    SILENT = 1
    FIRST_DEAD = 2
    SECOND_DEAD = 3
    FIRST_FAINT = 4
    SECOND_FAINT = 5
    FIRST_LEAK = 6
    SECOND_LEAK = 7
    IDENTICAL = 8
    INVERTED = 9
    BEYOND = 10
    MISFIT = 11  # of an array: its delays are those of no direction
    UNSYNCED = 12


LEAKS = (Fault.FIRST_LEAK, Fault.SECOND_LEAK)


def frames_to_warn(wanted: float, last: bool, most: float = LASTING) -> float:
    """How many faulty frames are no passing accident: ``wanted``, within bounds."""
    return max(min(wanted, most), 1 if last else 8)


@dataclass(frozen=True)
class Progress:
    """How far an analysis has come."""

    frames: int
    active_frames: int
    live: bool  # whether the audio may never end
    last: bool  # whether it has ended
    too_high: bool = False  # whether most of its sound lies above the band that is analysed

    def found_nothing(self, related: bool) -> bool:
        """At the end; or early, on a live stream whose channels stay unrelated."""
        early = self.live and not related and self.frames >= LASTING
        return not self.active_frames and (self.last or early)
