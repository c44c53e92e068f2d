"""The calls that users make."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar

from pgcc._types import Array
from pgcc.errors import require
from pgcc.estimation import methods
from pgcc.estimation.analysis import Analysis, Options
from pgcc.estimation.array import array_analysis
from pgcc.estimation.methods import Choice
from pgcc.estimation.pair import pair_analysis
from pgcc.estimation.several_talkers import talker_analysis
from pgcc.geometry.array_file import ArrayChoice, chosen_array, chosen_pair
from pgcc.geometry.mic_array import Positions
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.io.audio import Source, open_recording
from pgcc.results import Bearings, Series, Talkers, Track

S = TypeVar("S", bound=Series)


def estimate(
    source: Source,
    *,
    spacing_m: float | None = None,
    array: ArrayChoice | None = None,
    sample_rate: float | None = None,
    channels: Sequence[int] | None = None,
    method: Choice = "pgcc-offline",
    speed_of_sound: float = SPEED_OF_SOUND,
    gate: bool = True,
) -> Track:
    """The delay and angle of a talker, for each 64 ms frame.

    Args:
        source: A path, one path a microphone, or an array of ``(samples, channels)``.
        spacing_m: The distance between the two microphones.
        array: In its place, a preset's name, an array file or a `MicArray`.
        sample_rate: In Hz; an array needs it.
        channels: The two channels to use, counted from 0.
        method: ``pgcc-frame``, ``pgcc-causal`` or ``pgcc-offline``; ``gcc-phat``, alone or with
            ``-causal`` or ``-offline``; or a model's path.
        speed_of_sound: In m/s.
        gate: False gives the best guess, not NaN, in inactive frames.

    Raises:
        InputError: The audio or a setting is malformed.
        OSError: A file cannot be opened.
    """
    mics = chosen_pair(array, spacing_m, channels)
    options = Options(methods.resolve(method, "offline"), speed_of_sound, gate)
    with open_recording(source, sample_rate) as recording:
        analysis = pair_analysis(mics, recording.sample_rate, options)
        return Track.joined(list(analysis.run(recording)))


def locate(
    source: Source,
    *,
    array: ArrayChoice | None = None,
    mics_m: Positions | None = None,
    sample_rate: float | None = None,
    channels: Sequence[int] | None = None,
    method: Choice = "pgcc-offline",
    speed_of_sound: float = SPEED_OF_SOUND,
    gate: bool = True,
) -> Bearings:
    """The direction of a talker, for each 64 ms frame.

    ``array`` is a preset's name, an array file or a `MicArray`. In its place, ``mics_m`` has the
    ``(x, y)`` or ``(x, y, z)`` of each channel, or of each of ``channels``. The other arguments
    are those of `estimate`.
    """
    mics = chosen_array(array, mics_m, channels)
    options = Options(methods.resolve(method, "offline"), speed_of_sound, gate)
    with open_recording(source, sample_rate) as recording:
        analysis = array_analysis(mics, recording.sample_rate, options)
        return Bearings.joined(list(analysis.run(recording)))


def talkers(
    source: Source,
    *,
    array: ArrayChoice | None = None,
    mics_m: Positions | None = None,
    sample_rate: float | None = None,
    channels: Sequence[int] | None = None,
    method: Choice = "pgcc-offline",
    speed_of_sound: float = SPEED_OF_SOUND,
    gate: bool = True,
) -> Talkers:
    """The directions of up to four talkers at once, each with a number that stays with them.

    The arguments are those of `locate`. The method is ``pgcc-offline``, ``pgcc-causal`` or a model
    of their kind.
    """
    mics = chosen_array(array, mics_m, channels)
    options = Options(methods.resolve(method, "offline"), speed_of_sound, gate)
    with open_recording(source, sample_rate) as recording:
        analysis = talker_analysis(mics, recording.sample_rate, options)
        return Talkers.joined(list(analysis.run(recording)))


class _Stream(Generic[S]):
    def __init__(self, analysis: Analysis[S]) -> None:
        self._analysis = analysis
        self._in_use = threading.Lock()

    def push(self, block: Array) -> S:
        """The frames that this block of ``(samples, channels)`` completed."""
        with self._alone():
            return self._analysis.push(block)

    def flush(self) -> S:
        """End the stream, and return the frames that were still held back."""
        with self._alone():
            return self._analysis.flush()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Waiting for the other thread would hide that the blocks come in no known order."""
        require(
            self._in_use.acquire(blocking=False),
            "another thread is using this stream; "
            "push from one thread at a time, and give each source a stream of its own",
        )
        try:
            yield
        finally:
            self._in_use.release()


class Stream(_Stream[Track]):
    """`estimate` for live audio: `push` blocks of any size, then `flush`.

    The numbers are those of `estimate` with the same method.
    """

    def __init__(
        self,
        sample_rate: float,
        spacing_m: float | None = None,
        *,
        array: ArrayChoice | None = None,
        channels: Sequence[int] | None = None,
        method: Choice = "pgcc-causal",
        speed_of_sound: float = SPEED_OF_SOUND,
        gate: bool = True,
    ) -> None:
        mics = chosen_pair(array, spacing_m, channels)
        options = Options(methods.resolve_live(method), speed_of_sound, gate, live=True)
        super().__init__(pair_analysis(mics, sample_rate, options))


class ArrayStream(_Stream[Bearings]):
    """`locate` for live audio: `push` blocks of any size, then `flush`."""

    def __init__(
        self,
        sample_rate: float,
        mics_m: Positions | None = None,
        *,
        array: ArrayChoice | None = None,
        channels: Sequence[int] | None = None,
        method: Choice = "pgcc-causal",
        speed_of_sound: float = SPEED_OF_SOUND,
        gate: bool = True,
    ) -> None:
        mics = chosen_array(array, mics_m, channels)
        options = Options(methods.resolve_live(method), speed_of_sound, gate, live=True)
        super().__init__(array_analysis(mics, sample_rate, options))


class TalkerStream(_Stream[Talkers]):
    """`talkers` for live audio: `push` blocks of any size, then `flush`."""

    def __init__(
        self,
        sample_rate: float,
        mics_m: Positions | None = None,
        *,
        array: ArrayChoice | None = None,
        channels: Sequence[int] | None = None,
        method: Choice = "pgcc-causal",
        speed_of_sound: float = SPEED_OF_SOUND,
        gate: bool = True,
    ) -> None:
        mics = chosen_array(array, mics_m, channels)
        options = Options(methods.resolve_live(method), speed_of_sound, gate, live=True)
        super().__init__(talker_analysis(mics, sample_rate, options))
