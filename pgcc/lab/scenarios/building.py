"""Draw a scenario's scenes, and store their impulse responses."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.geometry import pair as geometry
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import create_hdf5
from pgcc.lab.data.corpus import Corpus, Utterance
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.rooms import placement
from pgcc.lab.rooms.room import Room
from pgcc.lab.scenarios.measured_scenes import measured_scenes
from pgcc.lab.scenarios.settings import RECORDED, Setup
from pgcc.lab.simulation.scenes import Scene, write_scene
from pgcc.lab.simulation.shoebox import shoebox_scenes

Placed = tuple[str, int, Scene]  # a scene, after its group and index in the file


def _utterance_scenes(
    utterance: Utterance,
    successor: Utterance,
    setup: Setup,
    room: Room,
    mics_m: Array,
    rate: int,
    seed: int,
) -> list[Scene]:
    """One for each decay time. Scenarios in one room give an utterance the same place."""
    drawn = placement.talker_places(room, seeding.generator(seed, setup.room, utterance.name))
    places, files = drawn[:1], [utterance.file]
    if setup.talker == "walk":
        places = placement.walk(drawn, utterance.samples / rate)
    if setup.talker == "change":  # to the next place whose delay is clearly another
        gap = np.abs(geometry.tdoa_s(drawn, mics_m, 1) - geometry.tdoa_s(places, mics_m, 1))
        places, files = drawn[[0, int(np.argmax(gap > gap.max() / 4))]], [*files, successor.file]
    sources = np.vstack([places, drawn[-1]]) if setup.noise == RECORDED else places
    scenes = shoebox_scenes(utterance.name, files, room, mics_m, sources, setup.rt60_s or (), rate)
    return [
        replace(scene, talker=setup.talker, sources_m=places, tdoa_s=scene.tdoa_s[: len(places)])
        for scene in scenes
    ]


def _simulated(corpus: Corpus, setup: Setup, room: Room, seed: int) -> Iterator[Placed]:
    utterances, rate = corpus.split("test"), corpus.sample_rate
    for spacing_m in setup.spacing_m or [None]:
        mics_m = placement.microphones(room, setup.ring or spacing_m or 0)
        # The split deals speakers in turn, so the utterance before is another talker's.
        tasks = [
            (utterance, utterances[index - 1], setup, room, mics_m, rate, seed)
            for index, utterance in enumerate(utterances[: setup.utterances])
        ]
        for index, scenes in enumerate(fan_out(_utterance_scenes, tasks, "scenes")):
            yield from ((setup.group(spacing_m, scene.rt60_s), index, scene) for scene in scenes)


def _measured(corpus: Corpus, setup: Setup, folder: Path) -> Iterator[Placed]:
    utterances = corpus.split("test")[: setup.utterances]
    with_noise = setup.noise == RECORDED
    scenes = measured_scenes(folder, utterances, corpus.sample_rate, with_noise=with_noise)
    return ((setup.group(None, None), index, scene) for index, scene in enumerate(scenes))


def write(path: Path, corpus: Corpus, setup: Setup, room: Room | Path, seed: int) -> None:
    """``room`` is a simulated one, or a folder of measured impulse responses."""
    if isinstance(room, Room):
        scenes = _simulated(corpus, setup, room, seed)
    else:
        scenes = _measured(corpus, setup, room)
    with create_hdf5(path, "scenes", sample_rate=corpus.sample_rate, seed=seed) as file:
        for group, index, scene in scenes:
            write_scene(file, group, index, scene)
