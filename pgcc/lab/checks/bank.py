"""The random rooms that our network trains in."""

from pathlib import Path

import numpy as np

from pgcc.errors import require
from pgcc.geometry import pair as geometry
from pgcc.lab.augmentation import bank
from pgcc.lab.common.storage import open_hdf5


def check(path: Path, spacings: int, rooms: int) -> None:
    with open_hdf5(path, "bank") as file:
        shape = (spacings, rooms, 2, bank.TAPS)
        require(
            file["responses"].shape == shape,
            f"responses has the shape {file['responses'].shape}, not {shape}",
        )
        require(
            all(np.isfinite(group).all() for group in file["responses"]), "responses is not finite"
        )
        reach_s = 1.031 * file["spacing_m"][()][:, None] / geometry.SPEED_OF_SOUND
        require(
            np.all(np.abs(file["tdoa_s"][()]) <= reach_s),
            "tdoa_s is beyond what the spacing allows",
        )
