"""Scenes as stored: who speaks, from where, through which impulse responses."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path

import h5py
import numpy as np

from pgcc._types import Array
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.simulation.config import Scenario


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


@dataclass(frozen=True)
class Condition:
    """One cell of a scenario's grid."""

    name: str
    scenario: Scenario
    spacing_m: float | None
    rt60_s: float | None
    snr_db: float

    @property
    def setup(self) -> str:
        """Conditions with one setup share their talkers' places and image sources."""
        ring = self.scenario.ring
        layout = (
            f"ring {ring.microphones} x {ring.diameter_m}" if ring else f"pair {self.spacing_m}"
        )
        room = (
            self.scenario.room.encode().hex() if "/" in self.scenario.room else self.scenario.room
        )
        return f"{room}, {layout}, {self.scenario.talker}, {self.scenario.noise} noise"

    @property
    def group(self) -> str:
        """Where in the test file its scenes are."""
        return f"{self.setup}, rt60 {self.rt60_s}"


def conditions(scenarios: dict[str, Scenario], spacing_m: float) -> list[Condition]:
    found = []
    for name, scenario in scenarios.items():
        is_simulated_pair = scenario.rt60_s and not scenario.ring
        spacings = scenario.spacing_m or (spacing_m if is_simulated_pair else None,)
        grid = product(spacings, scenario.rt60_s or (None,), scenario.snr_db)
        found += [Condition(name, scenario, *cell) for cell in grid]
    return found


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
