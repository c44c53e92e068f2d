"""Scenes in random rooms, and the examples that the talker network trains on."""

from pathlib import Path

import numpy as np

from pgcc.errors import blaming, require
from pgcc.geometry.pair import FRAME_LENGTH
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.examples.layout import KIND, LABELS
from pgcc.lab.meetings import protocol, stored
from pgcc.lab.scenarios.settings import Condition
from pgcc.lab.simulation.scenes import scene_counts


def scenes(path: Path, condition: Condition, count: int, seed: int) -> None:
    found = scene_counts(path).get(condition.group, 0)
    require(found == count, f"{condition.group!r} has {found} scenes, not {count}")
    for index in range(count):
        with blaming(f"{condition.group!r}, scene {index}"):
            scene = stored.read(path, condition, index, seed)
            shape = len(scene.audio) // FRAME_LENGTH, protocol.TALKERS[condition.scenario.talker]
            truths = scene.azimuth_deg, scene.elevation_deg, scene.talks
            require(all(each.shape == shape for each in truths), "its truth does not fit its audio")
            require(
                all(np.isfinite(each).all() for each in vars(scene).values()), "it is not finite"
            )
            require(scene.talks.any(axis=0).all(), "a talker never talks")


def examples(path: Path, counts: dict[str, int]) -> None:
    with open_hdf5(path, KIND) as file:
        for split, count in counts.items():
            require(np.isfinite(file[split][LABELS]).any(), f"{split} has no talker")
            for name, rows in file[split].items():
                require(len(rows) == count, f"{split}/{name} has {len(rows)} scenes, not {count}")
                finite = name == LABELS or all(np.isfinite(row).all() for row in rows)
                require(finite, f"{split}/{name} is not finite")
