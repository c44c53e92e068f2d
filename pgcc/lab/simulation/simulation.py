"""Draw the training and test scenes, and store their impulse responses."""

from collections import defaultdict
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.geometry import pair as geometry
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import create_hdf5
from pgcc.lab.data.corpus import Corpus, Utterance
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.rooms import acoustics, placement
from pgcc.lab.simulation import measured
from pgcc.lab.simulation.config import RECORDED, Room, TrainingConditions
from pgcc.lab.simulation.scenes import Condition, Scene, write_scene


def _scenes(
    name: str,
    files: list[str],
    room: Room,
    mics_m: Array,
    places: Array,
    rt60s_s: list[float],
    rate: int,
) -> list[Scene]:
    """The scene at each decay time."""
    by_place = [acoustics.responses(room, place, mics_m, rt60s_s, rate) for place in places]
    travel_s = np.linalg.norm(places[0] - mics_m.mean(axis=0)) / room.speed_of_sound
    scenes = []
    for rt60_s, responses in zip(rt60s_s, zip(*by_place, strict=True), strict=True):
        taps = max(response.shape[1] for response in responses)
        scene = Scene(
            name=name,
            files=files,
            talker="still",
            responses=np.stack(
                [np.pad(each, [(0, 0), (0, taps - each.shape[1])]) for each in responses]
            ),
            sources_m=places,
            tdoa_s=geometry.tdoa_s(places, mics_m, room.speed_of_sound),
            mics_m=mics_m,
            onset=acoustics.LEAD + int(travel_s * rate),
            speed_of_sound=room.speed_of_sound,
            rt60_s=rt60_s,
        )
        scenes.append(scene)
    return scenes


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
    (scene,) = _scenes(
        name, [file], room, mics_m, placement.talker_places(room, rng)[:1], [rt60_s], rate
    )
    return replace(scene, snr_db=snr_db)


def write_training(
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


def _test_scenes(
    utterance: Utterance,
    successor: Utterance,
    condition: Condition,
    room: Room,
    rt60s_s: list[float],
    rate: int,
    seed: int,
) -> list[Scene]:
    scenario = condition.scenario
    mics_m = placement.microphones(room, scenario.ring or condition.spacing_m or 0)
    drawn = placement.talker_places(room, seeding.generator(seed, scenario.room, utterance.name))
    places, files = drawn[:1], [utterance.file]
    if scenario.talker == "walk":
        places = placement.walk(drawn, utterance.samples / rate)
    if scenario.talker == "change":  # to the next place whose delay is clearly another
        gap = np.abs(geometry.tdoa_s(drawn, mics_m, 1) - geometry.tdoa_s(places, mics_m, 1))
        places, files = drawn[[0, int(np.argmax(gap > gap.max() / 4))]], [*files, successor.file]
    talker_places = len(places)
    if scenario.noise == RECORDED:
        places = np.vstack([places, drawn[-1]])
    return [
        replace(
            scene,
            talker=scenario.talker,
            sources_m=places[:talker_places],
            tdoa_s=scene.tdoa_s[:talker_places],
        )
        for scene in _scenes(utterance.name, files, room, mics_m, places, rt60s_s, rate)
    ]


def write_test(
    path: Path,
    corpus: Corpus,
    rooms: dict[str, Room],
    conditions: list[Condition],
    recorded: Path,
    seed: int,
) -> None:
    """The scenes of every condition. Each is built once, however many conditions share it."""
    utterances, rate = corpus.split("test"), corpus.sample_rate
    setups: dict[str, list[Condition]] = defaultdict(list)
    for condition in conditions:
        setups[condition.setup].append(condition)
    with create_hdf5(path, "scenes", sample_rate=rate, seed=seed) as file:
        for setup, members in setups.items():
            first = members[0]
            needs = [
                {
                    each.rt60_s: each.group
                    for each in members
                    if index < (each.scenario.utterances or np.inf)
                }
                for index in range(len(utterances))
            ]
            needs = [groups for groups in needs if groups]
            if first.scenario.room == RECORDED:
                pairs = zip(cycle(measured.read_pairs(recorded)), utterances[: len(needs)])
                built = (
                    [measured.measured_scene(recorded, pair, spoken, rate)]
                    for pair, spoken in pairs
                )
            else:
                room = rooms[first.scenario.room]
                tasks = [  # the split deals speakers in turn, so the one before is another talker
                    (
                        utterances[index],
                        utterances[index - 1],
                        first,
                        room,
                        list(groups),
                        rate,
                        seed,
                    )
                    for index, groups in enumerate(needs)
                ]
                built = (scenes for scenes in fan_out(_test_scenes, tasks, setup))
            for index, (groups, scenes) in enumerate(zip(needs, built, strict=True)):
                for group, scene in zip(groups.values(), scenes, strict=True):
                    write_scene(file, group, index, scene)
