"""The scenes that the paper's networks train and validate on."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path

from pgcc._types import Array
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import create_hdf5
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.rooms import placement
from pgcc.lab.rooms.room import Room
from pgcc.lab.simulation.scenes import Scene, write_scene
from pgcc.lab.simulation.settings import TrainingConditions
from pgcc.lab.simulation.shoebox import shoebox_scenes


def _training_scene(
    name: str,
    file: str,
    room: Room,
    mics_m: Array,
    ranges: TrainingConditions,
    rate: int,
    seed: int,
) -> Scene:
    rng = seeding.generator(seed, "training scene", name)
    rt60_s, snr_db = rng.uniform(*ranges.rt60_s), rng.uniform(*ranges.snr_db)
    (scene,) = shoebox_scenes(
        name, [file], room, mics_m, placement.talker_places(room, rng)[:1], [rt60_s], rate
    )
    return replace(scene, snr_db=snr_db)


def write(
    path: Path,
    corpus: Corpus,
    room: Room,
    spacing_m: float,
    ranges: TrainingConditions,
    validation_scenes: int,
    seed: int,
) -> None:
    """One scene for each training utterance; validation utterances take turns."""
    mics_m, rate = placement.microphones(room, spacing_m), corpus.sample_rate
    counts = {"train": len(corpus.split("train")), "validation": validation_scenes}
    with create_hdf5(path, "scenes", sample_rate=rate, seed=seed) as file:
        for split, count in counts.items():
            utterances = corpus.split(split)
            tasks = [
                (
                    f"{utterance.name} {index // len(utterances)}",
                    utterance.file,
                    room,
                    mics_m,
                    ranges,
                    rate,
                    seed,
                )
                for index, utterance in zip(range(count), cycle(utterances))
            ]
            for index, scene in enumerate(fan_out(_training_scene, tasks, f"{split} scenes")):
                write_scene(file, split, index, scene)
