"""The paper's feature matrices for the training and validation scenes, in HDF5."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.features.matrix import pgcc_matrix
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import Pair
from pgcc.lab.common.storage import create_hdf5
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.simulation.rendering import render
from pgcc.lab.simulation.scenes import read_scenes, scene_counts

UNITS = {
    "matrix": "PGCC-PHAT, axes (frame, betas, lags)",
    "tdoa_s": "the true delay, positive when the first channel is later",
    "scene": "index in the scenes file",
    "snr_db": "dB",
    "rt60_s": "s",
}


def scene_rows(
    scenes: Path,
    split: str,
    index: int,
    corpus: Path,
    betas: list[Sequence[float]],
    lags: Array,
    frame_length: int,
    scaled: bool,
    seed: int,
) -> list[dict[str, Array]]:
    (scene,) = read_scenes(scenes, split, slice(index, index + 1))
    frames = split_frames(render(scene, corpus, scene.snr_db, seed).audio, frame_length)
    labels = {
        "tdoa_s": scene.tdoa_s[0],
        "scene": index,
        "snr_db": scene.snr_db,
        "rt60_s": scene.rt60_s,
    }
    columns = {name: np.full(len(frames), value) for name, value in labels.items()}
    return [{"matrix": pgcc_matrix(frames, each, lags, scaled=scaled), **columns} for each in betas]


def write(
    targets: dict[Path, Sequence[float]],
    scenes: Path,
    corpus: Corpus,
    pair: Pair,
    frame_length: int,
    *,
    scaled: bool,
    seed: int,
) -> None:
    """One file for each list of betas, with the groups `train` and `validation`."""
    lags = pair.whole_lags
    described = vars(pair) | {
        "frame_length": frame_length,
        "scaled": scaled,
        "lags": lags,
        "corpus": corpus.name,
    }
    with ExitStack() as stack:
        files = [
            stack.enter_context(create_hdf5(path, "features", betas=betas, **described))
            for path, betas in targets.items()
        ]
        for file in files:
            file["speakers"] = corpus.speakers("train", "validation")
        for split, count in scene_counts(scenes).items():
            shared = (corpus.folder, list(targets.values()), lags, frame_length, scaled, seed)
            tasks = [(scenes.resolve(), split, index, *shared) for index in range(count)]
            for per_file in fan_out(scene_rows, tasks, f"{split} features"):
                for file, columns in zip(files, per_file, strict=True):
                    for name, rows in columns.items():
                        key, row = f"{split}/{name}", rows.shape[1:]
                        if key not in file:
                            file.create_dataset(
                                key,
                                (0, *row),
                                rows.dtype,
                                maxshape=(None, *row),
                                chunks=(256, *row),
                            )
                            file[key].attrs["meaning"] = UNITS[name]
                        dataset = file[key]
                        dataset.resize(len(dataset) + len(rows), axis=0)
                        dataset[len(dataset) - len(rows) :] = rows
