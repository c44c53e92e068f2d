"""An array as the network meets it: two microphones at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import soxr

from pgcc._types import Array
from pgcc.errors import require
from pgcc.estimation.array import free_air_pairs
from pgcc.geometry.directions import directions_for
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SAMPLE_RATE, SPEED_OF_SOUND
from pgcc.geometry.vectors import unit_vectors
from pgcc.io.alignment import Aligner
from pgcc.lab.augmentation import bank
from pgcc.lab.augmentation.bank import Rooms
from pgcc.lab.rooms.acoustics import LEAD
from pgcc.lab.scenarios.measured import onsets
from pgcc.labelled.recording import Label, LabelledRecording

_SPACING_DIGITS = 3  # pairs within a millimetre share their batches


def microphones_only(recording: LabelledRecording) -> LabelledRecording:
    """A channel a microphone, less its offset, at the network's sample rate."""
    array, audio = recording.array, recording.audio
    require(
        max(array.channel_numbers) < audio.shape[1],
        f"{recording.name} has {audio.shape[1]} channel(s), too few for its array",
    )
    require(np.isfinite(audio).all(), f"{recording.name} has NaN or infinite samples")
    audio = soxr.resample(audio[:, array.channel_numbers], recording.sample_rate, SAMPLE_RATE)
    if array.offsets_s:
        audio = Aligner(np.multiply(array.offsets_s, SAMPLE_RATE)).push(audio, last=True)
    bare = array.replaced(channels=None, offsets_s=None)
    return replace(recording, audio=audio.astype(np.float32), sample_rate=SAMPLE_RATE, array=bare)


@cache
def spacings_m(array: MicArray) -> dict[tuple[int, int], float]:
    """What the network is told of each pair that is within its range."""
    directions = directions_for(array, SPEED_OF_SOUND, SAMPLE_RATE)
    low, high = bank.SPACING_RANGE_M
    found = {
        mics: round(pair.spacing_m, _SPACING_DIGITS)
        for mics, pair in free_air_pairs(directions, SPEED_OF_SOUND, SAMPLE_RATE).items()
        if low <= round(pair.spacing_m, _SPACING_DIGITS) <= high
    }
    require(found, f"the network takes microphones {low:g} to {high:g} m apart, and no two are")
    return found


def pair_delays(array: MicArray, label: Label) -> Iterator[tuple[list[int], float, float]]:
    """Each pair's microphones, its spacing, and the delay that the label gives it."""
    if np.isfinite(label.tdoa_s):
        arrivals_s = np.array([label.tdoa_s, 0])
    else:
        toward = unit_vectors(label.azimuth_deg, label.elevation_deg)
        arrivals_s = array.arrivals_s(toward, SPEED_OF_SOUND)
    for (first, second), spacing_m in spacings_m(array).items():
        yield [first, second], spacing_m, float(arrivals_s[first] - arrivals_s[second])


@dataclass(frozen=True)
class Place:
    """Where a talker's impulse responses were measured."""

    file: str
    array: MicArray
    label: Label
    responses: Array  # (microphones, taps)


def _as_in_the_bank(responses: Array) -> Array:
    padded = np.pad(responses, [(0, 0), (LEAD, bank.TAPS)])
    return bank.unit_energy(padded[:, onsets(responses).min() :][:, : bank.TAPS])


def measured_rooms(places: Iterable[Place]) -> list[Rooms]:
    """Each pair comes both ways round, so that noise always has a second place to play from."""
    by_spacing: dict[float, list[tuple[Array, float]]] = defaultdict(list)
    for place in places:
        for mics, spacing_m, tdoa_s in pair_delays(place.array, place.label):
            responses = _as_in_the_bank(place.responses[mics]).astype(np.float16)
            by_spacing[spacing_m] += [(responses, tdoa_s), (responses[::-1], -tdoa_s)]
    return [
        Rooms(spacing_m, *map(np.array, zip(*found, strict=True)))
        for spacing_m, found in sorted(by_spacing.items())
    ]
