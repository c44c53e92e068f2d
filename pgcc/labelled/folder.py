"""A labelled folder: recordings, ``array.toml`` and ``labels.csv``."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np
import soxr

from pgcc._types import Array
from pgcc.errors import require
from pgcc.geometry.array_file import ArrayChoice, load_array
from pgcc.geometry.limits import checked_speed
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.io.audio import FilePath, read_whole
from pgcc.io.csv_table import Row, read_rows
from pgcc.labelled.recording import Label, LabelledRecording

ARRAY_FILE, LABELS_FILE = "array.toml", "labels.csv"


@dataclass(frozen=True)
class LabelledFolder:
    """Its labels are checked at once; iterating reads the recordings one by one."""

    path: Path
    array: MicArray
    labels: dict[str, tuple[Label, ...]]  # by file
    speed_of_sound: float = SPEED_OF_SOUND
    play: FilePath | None = None  # if the files are impulse responses, a sound to play through them

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[LabelledRecording]:
        return map(self.recording, self.labels)

    def recording(self, name: str) -> LabelledRecording:
        audio, rate, warnings = read_whole(self.path / name)
        recording = LabelledRecording(
            name=name,
            audio=audio,
            sample_rate=rate,
            array=self.array,
            labels=self.labels[name],
            speed_of_sound=self.speed_of_sound,
            warnings=warnings,
        )
        if self.play is not None:
            sound, sound_rate, _ = read_whole(self.play)
            recording = played(recording, soxr.resample(sound[:, 0], sound_rate, rate))
        lasts_s, latest_s = len(recording.audio) / rate, recording.truth("start_s").max(initial=0)
        require(
            latest_s == 0 or latest_s < lasts_s,
            f"{self.path / LABELS_FILE}: a start_s of {name} is {latest_s:g}, "
            f"but the file lasts {lasts_s:.3g} s",
        )
        return recording


def played(responses: LabelledRecording, sound: Array) -> LabelledRecording:
    """The recording of ``sound`` that these impulse responses would give."""
    size = len(sound) + len(responses.audio)
    spectra = np.fft.rfft(responses.audio, size, axis=0) * np.fft.rfft(sound, size)[:, None]
    return replace(responses, audio=np.fft.irfft(spectra, size, axis=0)[: len(sound)])


def read_folder(
    folder: FilePath,
    *,
    array: ArrayChoice | None = None,
    speed_of_sound: float = SPEED_OF_SOUND,
    play: FilePath | None = None,
) -> LabelledFolder:
    """``array`` stands in for the folder's own."""
    path = Path(folder)
    rows = read_rows(
        path / LABELS_FILE, ["file", "azimuth_deg"], ["elevation_deg", "start_s", "end_s"]
    )
    require(rows, f"{path / LABELS_FILE} lists no file")
    labels: dict[str, tuple[Label, ...]] = {}
    for row in rows:
        name, label = _file_name(path, row), _label(row)
        known = labels.get(name, ())
        require(label not in known, f"{row.where}: an earlier line has the same label of {name}")
        labels[name] = known if math.isnan(label.azimuth_deg) else (*known, label)
    mics = load_array(path / ARRAY_FILE if array is None else array)
    return LabelledFolder(path, mics, labels, checked_speed(speed_of_sound), play)


def _file_name(folder: Path, row: Row) -> str:
    typed = row.cells.get("file", "")
    name = PureWindowsPath(typed)
    require(
        not name.anchor and ".." not in name.parts,
        f"{row.where}: the file {typed!r} must lie in the folder, and be named from there",
    )
    return row.file(folder)


def _label(row: Row) -> Label:
    label = Label(
        azimuth_deg=row.number("azimuth_deg", -360, 360, math.nan) % 360,
        elevation_deg=row.number("elevation_deg", -90, 90, math.nan),
        start_s=row.number("start_s", 0, math.inf, 0),
        end_s=row.number("end_s", 0, math.inf, math.inf),
    )
    require(label.start_s < label.end_s, f"{row.where}: end_s is not after start_s")
    return label
