"""Feature matrices against their settings and scenes."""

from pathlib import Path
from typing import Any

import numpy as np

from pgcc.errors import require
from pgcc.geometry.pair import Pair
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.features import matrices
from pgcc.lab.simulation.scenes import read_scenes


def check(
    path: Path, scenes_path: Path, speech: Corpus, described: dict[str, Any], seed: int
) -> None:
    """``described`` has the attributes that the params call for."""
    with open_hdf5(path, "features") as file:
        for name, value in described.items():
            require(
                np.array_equal(file.attrs[name], value),
                f"its {name} is {file.attrs[name]}, not {value}",
            )
        require(
            not set(file["speakers"].asstr()) & set(speech.speakers("test")),
            "it holds test speakers",
        )
        pair = Pair(described["spacing_m"], described["speed_of_sound"], described["sample_rate"])
        for split in ("train", "validation"):
            group, frames = file[split], len(file[split]["tdoa_s"])
            shape = (frames, len(described["betas"]), len(pair.whole_lags))
            require(
                group["matrix"].shape == shape,
                f"{split}/matrix has the shape {group['matrix'].shape}, not {shape}",
            )
            for name in matrices.UNITS:
                require(
                    len(group[name]) == frames,
                    f"{split}/{name} has {len(group[name])} rows, not {frames}",
                )
                finite = all(
                    np.isfinite(group[name][start : start + 4096]).all()
                    for start in range(0, frames, 4096)
                )
                require(finite, f"{split}/{name} is not finite")
            labels = group["tdoa_s"][()]
            require(
                np.abs(labels).max() * pair.sample_rate <= pair.max_lag + 1e-6,
                f"{split}/tdoa_s is beyond what the spacing allows",
            )
            truth = np.array([scene.tdoa_s[0] for scene in read_scenes(scenes_path, split)])
            require(
                np.array_equal(labels, truth[group["scene"][()]]),
                f"{split}/tdoa_s differs from the scenes' labels",
            )
            settings = (described["frame_length"], described["scaled"], seed)
            (first,) = matrices.scene_rows(
                scenes_path,
                split,
                0,
                speech.folder,
                [described["betas"]],
                pair.whole_lags,
                *settings,
            )
            stored = group["matrix"][: len(first["matrix"])]
            require(
                np.allclose(stored, first["matrix"], rtol=1e-3, atol=1e-3),
                f"{split}/matrix is not that of its scene's audio",
            )
