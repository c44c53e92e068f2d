"""A folder of measured impulse responses, as data/rooms/README.md lays it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.errors import require
from pgcc.geometry.limits import SPACING_RANGE_M, STRETCH
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.io.csv_table import Row, read_rows
from pgcc.lab.data.corpus import read_audio

TRUTH = "truth.csv"
_COLUMNS = ["file", "first_channel", "second_channel", "spacing_m", "tdoa_ms"]
_MOST_CHANNELS = 1024
_ONSET_SHARE = 0.5  # of a response's peak; a reflection may be stronger than the direct sound
# Slips that a whole column can have, each with the factor that undoes it.
_SLIPS = {"has the opposite sign": -1, "is in seconds": 1000}
_PLAINLY_BETTER = 4  # times closer to the responses' own delays


@dataclass(frozen=True)
class MeasuredPair:
    file: str
    channels: tuple[int, int]
    spacing_m: float
    tdoa_s: float
    where: str  # its line, for messages


def _channel(row: Row, column: str) -> int:
    channel = row.number(column, 0, _MOST_CHANNELS)
    require(channel.is_integer(), f"{row.where}: {column} must be a whole number; got {channel:g}")
    return int(channel)


def _pair(folder: Path, row: Row) -> MeasuredPair:
    first, second = _channel(row, "first_channel"), _channel(row, "second_channel")
    require(first != second, f"{row.where}: both channels are {first}")
    spacing_m = row.number("spacing_m", *SPACING_RANGE_M)
    tdoa_ms, limit_ms = row.number("tdoa_ms", -1e9, 1e9), 1e3 * spacing_m / SPEED_OF_SOUND
    require(
        abs(tdoa_ms) <= STRETCH * limit_ms,
        f"{row.where}: tdoa_ms is {tdoa_ms:g}, but sound crosses {spacing_m:g} m in "
        f"{limit_ms:.3g} ms, or {STRETCH * limit_ms:.3g} around a body",
    )
    return MeasuredPair(row.file(folder), (first, second), spacing_m, tdoa_ms / 1000, row.where)


def read_pairs(folder: Path) -> list[MeasuredPair]:
    """The lines of ``truth.csv``, checked as far as they can be without reading the audio."""
    pairs: dict[tuple[str, tuple[int, int]], MeasuredPair] = {}
    for row in read_rows(folder / TRUTH, _COLUMNS):
        pair = _pair(folder, row)
        known = pairs.setdefault((pair.file, pair.channels), pair)
        require(known is pair, f"{row.where}: an earlier line has these channels of {pair.file}")
    require(pairs, f"{folder / TRUTH} lists no pair")
    return list(pairs.values())


def onsets(responses: Array) -> Array:
    """The tap at which the direct sound reaches each microphone of ``(microphones, taps)``."""
    size = np.abs(responses)
    return np.asarray((size >= _ONSET_SHARE * size.max(axis=1, keepdims=True)).argmax(axis=1))


def read_responses(folder: Path, pairs: Sequence[MeasuredPair], sample_rate: int) -> list[Array]:
    """``(2, taps)`` for each pair."""
    read, responses = lru_cache(maxsize=1)(read_audio), []
    for pair in pairs:
        recorded = read(folder / pair.file, sample_rate)
        require(
            max(pair.channels) < recorded.shape[1],
            f"{pair.where}: {pair.file} has no channel {max(pair.channels)}; they count from 0",
        )
        responses.append(recorded[:, pair.channels].T)
        require(responses[-1].any(axis=1).all(), f"{pair.where}: a channel of the pair is silent")
    _require_no_slip(folder, pairs, responses, sample_rate)
    return responses


def _require_no_slip(
    folder: Path, pairs: Sequence[MeasuredPair], responses: list[Array], sample_rate: int
) -> None:
    """Onsets are too rough to judge one label by, but they show a slip in all of them."""
    heard = np.array([np.subtract(*onsets(response)) for response in responses])
    stated = np.array([pair.tdoa_s for pair in pairs]) * sample_rate

    def misfit(factor: float) -> float:  # in samples; onsets are known to half of one
        return max(float(np.median(np.abs(factor * stated - heard))), 0.5)

    for slip, factor in _SLIPS.items():
        require(
            misfit(1) < _PLAINLY_BETTER * misfit(factor),
            f"{folder / TRUTH}: by the responses' onsets, tdoa_ms {slip}. It is in milliseconds, "
            "and positive when the first channel hears the sound later",
        )
