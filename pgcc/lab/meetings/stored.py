"""A scenario's meetings in its scenes file. They are stored as audio, since a walker's impulse
responses would take ten times the space."""

from collections import defaultdict
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import create_hdf5, open_hdf5
from pgcc.lab.data.corpus import Corpus, read_mono
from pgcc.lab.meetings import protocol
from pgcc.lab.meetings.scenes import LEVEL, Meeting
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.scenarios.settings import Condition, Setup


def count(setup: Setup, corpus: Corpus) -> int:
    """Of the scenes at each decay time."""
    utterances = len(corpus.split("test"))
    return min(setup.utterances or utterances, utterances)


def _scene(corpus: Corpus, setup: Setup, rt60_s: float, index: int, seed: int) -> Meeting:
    assert setup.ring
    rng, spoken = seeding.generator(seed, setup.talker, rt60_s, index), defaultdict(list)
    for each in sorted(corpus.split("test"), key=lambda each: each.name):
        spoken[each.speaker].append(corpus.folder / each.file)
    voices = []
    # With too few speakers, talkers share a voice.
    for speaker in np.resize(rng.permutation([*spoken]), protocol.TALKERS[setup.talker]):
        files = np.roll(np.array(spoken[speaker]), rng.integers(len(spoken[speaker])))
        voices.append([read_mono(file, SAMPLE_RATE) for file in files[: protocol.TURNS]])
    return protocol.scene(setup.talker, setup.ring.mics_m, voices, rt60_s, rng)


def write(path: Path, corpus: Corpus, setup: Setup, seed: int) -> None:
    places = [(each, index) for each in setup.rt60_s or () for index in range(count(setup, corpus))]
    scenes = fan_out(_scene, [(corpus, setup, *place, seed) for place in places], "scenes")
    with create_hdf5(path, "scenes", sample_rate=SAMPLE_RATE, seed=seed) as file:
        for (rt60_s, index), scene in zip(places, scenes, strict=True):
            stored: dict[str, Array] = vars(scene) | {"audio": scene.audio.astype(np.float16)}
            for name, value in stored.items():
                file[f"{setup.group(None, rt60_s)}/{index:06}/{name}"] = value


def read(path: Path, condition: Condition, index: int, seed: int) -> Meeting:
    """With white noise at the condition's SNR."""
    with open_hdf5(path, "scenes") as file:
        group = file[f"{condition.group}/{index:06}"]
        scene = Meeting(**{field.name: group[field.name][()] for field in fields(Meeting)})
    rng = seeding.generator(seed, "noise", condition.group, index, condition.snr_db)
    noise = rng.standard_normal(scene.audio.shape, np.float32)
    return replace(scene, audio=scene.audio + noise * (LEVEL * 10 ** (-condition.snr_db / 20)))
