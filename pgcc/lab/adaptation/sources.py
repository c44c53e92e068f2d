"""The folders that adaptation learns from, and which of their files it holds out."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from pgcc.errors import blaming, require
from pgcc.io.audio import open_recording
from pgcc.lab.common.settings import Count, Settings
from pgcc.lab.common.storage import sha256
from pgcc.lab.data.corpus import audio_files
from pgcc.lab.scenarios import measured
from pgcc.lab.training.settings import LearningRate
from pgcc.labelled.folder import ARRAY_FILE, LABELS_FILE, read_folder

SHIPPED = "shipped"  # in place of a path: the weights that come with the package
MOST_CHANNEL_HOURS = 8  # all of it is held in memory, 2 GB at this length


class Adapt(Settings):
    start: Path | None = None  # the model to start from; without one nothing is adapted
    rooms: Path | None = None
    noise: Path | None = None
    recordings: tuple[Path, ...] = ()
    held_out: float = Field(default=0.3, gt=0, lt=1)
    steps: Count = 1000
    learning_rate: LearningRate = 0.001

    @field_validator("recordings", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or ()

    @property
    def has_data(self) -> bool:
        return bool(self.rooms or self.noise or self.recordings)


def has_pairs(rooms: Path) -> bool:
    """Whether it lists pairs with their delays; the other kind is a labelled folder."""
    found = [name for name in (measured.TRUTH, LABELS_FILE) if (rooms / name).is_file()]
    require(len(found) == 1, f"{rooms} needs either {measured.TRUTH} or {LABELS_FILE}")
    return found == [measured.TRUTH]


def _labelled_files(folder: Path) -> list[Path]:
    return [folder / name for name in read_folder(folder).labels]


def _room_files(folder: Path) -> list[Path]:
    if has_pairs(folder):
        return [folder / pair.file for pair in measured.read_pairs(folder)]
    return _labelled_files(folder)


def _channel_hours(file: Path) -> float:
    with open_recording(file, None) as recording:
        samples = recording.samples or sum(map(len, recording.blocks))
    return samples * recording.channels / recording.sample_rate / 3600


def input_files(settings: Adapt) -> list[tuple[Path, list[Path]]]:
    """Each folder with the files that are read from it. Refuses what cannot be used."""
    folders = [
        ("rooms", settings.rooms, _room_files),
        ("noise", settings.noise, audio_files),
        *(("recordings", folder, _labelled_files) for folder in settings.recordings),
    ]
    found, hours = [], 0.0
    for key, folder, audio_of in folders:
        if folder:
            with blaming(key):
                require(folder.is_dir(), f"there is no folder {folder}")
                audio = list(dict.fromkeys(audio_of(folder)))
                require(audio, f"{folder} has no audio")
                require(
                    key == "noise" or len(audio) > 1,
                    f"{folder} needs two files or more, so that one can be held out",
                )
                hours += sum(map(_channel_hours, audio))
            tables = (folder / name for name in (measured.TRUTH, LABELS_FILE, ARRAY_FILE))
            found.append((folder, [*audio, *filter(Path.is_file, tables)]))
    require(
        hours <= MOST_CHANNEL_HOURS,
        f"its audio lasts {hours:.1f} hours over all channels; the limit is {MOST_CHANNEL_HOURS}",
    )
    return found


class HoldOut:
    """Deals files to training or to scoring by their content, so that copies stay on one side."""

    def __init__(self, share: float, heard: Collection[str]) -> None:
        """``heard`` has the hashes of files that the starting model has trained on."""
        self._share, self._held = share, set[str]()
        self.heard = set(heard)

    def split(self, folder: Path, names: Iterable[str]) -> set[str]:
        """The names that are held out."""
        digests = {name: sha256(folder / name) for name in names}
        distinct = sorted(set(digests.values()))
        count = min(max(round(self._share * len(distinct)), 1), len(distinct) - 1)
        self._held |= set([each for each in distinct if each not in self.heard][:count])
        self.heard |= set(distinct) - self._held
        held = {name for name, digest in digests.items() if digest in self._held}
        require(
            0 < len(held) < len(digests),
            f"{folder} needs two files that differ, and one that the starting model has not heard",
        )
        return held
