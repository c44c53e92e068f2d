"""Which talker each peak is, by where they were last heard."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pgcc._types import Context
from pgcc.multitalker.peaks import Peak

NOBODY = -1
Named = list[tuple[int, Peak]]  # a frame's peaks, each after its talker's number

# Times are in frames.
_HEARD = {"causal": -1.2, "offline": -0.8}  # log-odds, for a talker who is known
_NEW = 2.5  # and over that for one who is not, added up over the frames in a row that have them
_SAME_DEG = 15
_WALK_DEG, _LONGEST_WALK = 2.0, 15  # a frame's widening of that, up to this long a pause
_SPEED_MEMORY, _LONGEST_GLIDE = 0.9, 25
_PAUSE_COST_DEG, _FAR_PAUSE = 8, 30  # so that a walker does not take the id of an empty seat
_SEAT_DEG, _SEAT_RATE, _LONGEST_AWAY = 8, 0.1, 16
_SEATED, _LEAVING_COST_DEG = 16, 25
_NEW_COST_DEG, _SETTLED = 8, 40  # so that an id from a stray peak does not take over a seat
_LOOK_AHEAD, _LEAST_FRAMES = 24, 6  # offline, a new talker is plainly heard in this many of those
_PLAINLY = 0.0  # log-odds
_MOST_REMEMBERED = 32


def _turn_deg(start_deg: float, end_deg: float) -> float:
    return (end_deg - start_deg + 180) % 360 - 180


@dataclass
class _Talker:
    number: int
    azimuth_deg: float
    last_frame: int
    seat_deg: float  # where they mostly are, which a few stray peaks do not move
    sat_frames: int = 0
    away_frames: int = 0
    speed_deg: float = 0  # a frame
    frames: int = 0

    def cost(self, peak: Peak, frame: int) -> float | None:
        """Of taking the peak for this talker; None if it is too far off."""
        pause, turn_deg = frame - self.last_frame - 1, _turn_deg(self.azimuth_deg, peak.azimuth_deg)
        # Someone who walked may have stopped anywhere on the way.
        low, high = sorted((0, self.speed_deg * min(pause, _LONGEST_GLIDE)))
        off_deg = max(low - turn_deg, turn_deg - high, 0)
        from_seat_deg = abs(_turn_deg(self.seat_deg, peak.azimuth_deg))
        walking = min(abs(self.speed_deg), 1) * _WALK_DEG * min(pause, _LONGEST_WALK)
        if min(off_deg - walking, from_seat_deg) > _SAME_DEG + peak.std_deg:
            return None
        # As one talker stops and the next starts, a peak may slide from seat to seat.
        leaving = self.sat_frames >= _SEATED and from_seat_deg > _SAME_DEG
        newness = max(1 - self.frames / _SETTLED, 0)
        off_deg = min(off_deg, from_seat_deg) + _LEAVING_COST_DEG * leaving
        return off_deg + _PAUSE_COST_DEG * min(pause / _FAR_PAUSE, 1) + _NEW_COST_DEG * newness

    def hear(self, peak: Peak, frame: int) -> None:
        turn_deg, frames = _turn_deg(self.azimuth_deg, peak.azimuth_deg), frame - self.last_frame
        if frames:
            kept = _SPEED_MEMORY**frames
            self.speed_deg = kept * self.speed_deg + (1 - kept) * turn_deg / frames
        from_seat_deg = _turn_deg(self.seat_deg, peak.azimuth_deg)
        self.away_frames = 0 if abs(from_seat_deg) < _SEAT_DEG else self.away_frames + 1
        if not self.away_frames:
            self.seat_deg += _SEAT_RATE * from_seat_deg
            self.sat_frames += 1
        elif self.away_frames > _LONGEST_AWAY:
            self.seat_deg, self.sat_frames, self.away_frames = peak.azimuth_deg, 0, 0
        self.azimuth_deg, self.last_frame, self.frames = peak.azimuth_deg, frame, self.frames + 1


class Identities:
    """Each frame's peaks in, and out with their talker's number; offline, some frames late."""

    def __init__(self, context: Context) -> None:
        self._ahead = _LOOK_AHEAD if context == "offline" else 0
        self._heard = _HEARD[context]
        self._held: deque[list[Peak]] = deque()
        self._talkers: list[_Talker] = []
        self._strangers: list[Peak] = []  # of the frame before, with their log-odds so far
        self._frame = self._count = 0

    def push(self, frames: list[list[Peak]], *, last: bool) -> list[Named]:
        """A frame with no talker has its best guess, as that of `NOBODY`."""
        self._held.extend(frames)
        named = []
        while len(self._held) > self._ahead * (not last):
            named.append(sorted(self._named(self._held[0])) or [(NOBODY, self._held[0][0])])
            self._held.popleft()
            self._frame += 1
        return named

    def _named(self, peaks: list[Peak]) -> Iterator[tuple[int, Peak]]:
        left = [peak for peak in peaks if peak.log_odds + peak.bonus > self._heard]
        costs = [
            (cost, index, peak)
            for index, talker in enumerate(self._talkers)
            for peak in left
            if (cost := talker.cost(peak, self._frame)) is not None
        ]
        known = {peak for *_, peak in costs}
        for _, index, peak in sorted(costs):
            if (talker := self._talkers[index]).last_frame < self._frame and peak in left:
                left.remove(peak)
                talker.hear(peak, self._frame)
                yield talker.number, peak
        left = [peak for peak in left if peak.log_odds > self._heard]
        self._strangers = [self._with_earlier(peak) for peak in left]
        for peak, so_far in zip(left, self._strangers, strict=True):
            if self._is_new(so_far, beside_another=peak in known):
                yield self._welcomed(peak), peak

    def _with_earlier(self, peak: Peak) -> Peak:
        earlier = [each.log_odds for each in self._strangers if _is_near(each, peak)]
        return peak._replace(log_odds=peak.log_odds - self._heard + max(earlier, default=0))

    def _is_new(self, peak: Peak, *, beside_another: bool) -> bool:
        if not self._ahead:
            return peak.log_odds > _NEW * (1 + 2 * beside_another)
        coming = (
            any(_is_near(each, peak) and self._is_plainly_new(each) for each in frame)
            for frame in islice(self._held, self._ahead)
        )
        return sum(coming) >= min(_LEAST_FRAMES, (len(self._held) + 1) // 2)

    def _is_plainly_new(self, peak: Peak) -> bool:
        costs = (talker.cost(peak, self._frame) for talker in self._talkers)
        return peak.log_odds > _PLAINLY and all(cost is None for cost in costs)

    def _welcomed(self, peak: Peak) -> int:
        if len(self._talkers) == _MOST_REMEMBERED:
            silent = (each for each in self._talkers if each.last_frame < self._frame)
            self._talkers.remove(min(silent, key=lambda each: each.frames))
        self._talkers.append(
            _Talker(self._count, peak.azimuth_deg, self._frame, peak.azimuth_deg, frames=1)
        )
        self._count += 1
        return self._count - 1


def _is_near(one: Peak, other: Peak) -> bool:
    return abs(_turn_deg(one.azimuth_deg, other.azimuth_deg)) < _SAME_DEG
