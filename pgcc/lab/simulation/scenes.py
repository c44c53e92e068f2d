"""Scenes as stored: who speaks, from where, through which impulse responses."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import h5py
import numpy as np

from pgcc._types import Array
from pgcc.lab.common.storage import open_hdf5


@dataclass(frozen=True)
class Scene:
    name: str  # seeds its noise
    files: list[str]  # in the corpus; two for a change of talker
    talker: str
    responses: Array  # (places, microphones, taps); a noise source's place comes last
    sources_m: Array  # (places of the talker, 3)
    tdoa_s: Array  # (places of the talker,), between the first two microphones
    mics_m: Array  # (microphones, 3)
    onset: int  # the tap at which the direct sound arrives
    speed_of_sound: float
    rt60_s: float = np.nan  # unknown for a measured room
    snr_db: float = np.nan  # a test scene takes its condition's

    @property
    def spacing_m(self) -> float:
        return round(float(np.linalg.norm(self.mics_m[0] - self.mics_m[1])), 9)


def write_scene(file: h5py.File, group: str, index: int, scene: Scene) -> None:
    dataset = file.create_dataset(f"{group}/{index:06}", data=scene.responses)
    dataset.attrs.update({key: value for key, value in vars(scene).items() if key != "responses"})


def scene_counts(path: Path) -> dict[str, int]:
    with open_hdf5(path, "scenes") as file:
        return {name: len(group) for name, group in file.items()}


def read_scenes(path: Path, group: str, span: slice = slice(None)) -> Iterator[Scene]:
    with open_hdf5(path, "scenes") as file:
        for index in range(len(file[group]))[span]:
            dataset = file[f"{group}/{index:06}"]
            stored = {field.name: dataset.attrs.get(field.name) for field in fields(Scene)}
            yield Scene(**stored | {"responses": dataset[()]})
