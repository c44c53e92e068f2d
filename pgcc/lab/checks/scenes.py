"""Scenes against their geometry, and against the SNR and RT60 that were asked for."""

import math
from pathlib import Path

import numpy as np

from pgcc.errors import blaming, require
from pgcc.geometry import pair as geometry
from pgcc.geometry.limits import STRETCH
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.rooms import acoustics
from pgcc.lab.rooms.room import Room
from pgcc.lab.scenarios.settings import Condition
from pgcc.lab.simulation.rendering import render
from pgcc.lab.simulation.scenes import Scene, read_scenes, scene_counts

_SAMPLED = 8  # scenes of each group that are rendered and measured
_DECAY_TOLERANCE = 0.15
_SHORTEST_DECAY_S = 0.15  # below it there are too few echoes to fit a line to


def _check_scene(scene: Scene, allowed: set[str]) -> None:
    shape = scene.responses.shape
    require(
        len(shape) == 3 and shape[1] == len(scene.mics_m), f"its responses have the shape {shape}"
    )
    require(
        np.isfinite(scene.responses).all() and scene.responses.any(),
        "its responses are empty or not finite",
    )
    require(set(scene.files) <= allowed, f"its speech {list(scene.files)} is from another split")
    slack = STRETCH if math.isnan(scene.rt60_s) else 1 + 1e-9  # a measured pair may be on a body
    reach_s = slack * scene.spacing_m / scene.speed_of_sound
    require(np.all(np.abs(scene.tdoa_s) <= reach_s), "its label is beyond what the spacing allows")
    if not math.isnan(scene.rt60_s):
        expected = geometry.tdoa_s(scene.sources_m, scene.mics_m, scene.speed_of_sound)
        require(
            np.allclose(scene.tdoa_s, expected, rtol=0, atol=1e-9),
            "its label does not follow from its positions",
        )


def check(
    path: Path,
    group: str,
    count: int,
    speech: Corpus,
    split: str,
    room: Room | None,
    condition: Condition | None,
    seed: int,
) -> None:
    """A group of scenes; test scenes come with a ``condition`` that uses them."""
    found = scene_counts(path).get(group, 0)
    require(found >= count, f"{group!r} has {found} scenes, not {count}")
    allowed, decays = {utterance.file for utterance in speech.split(split)}, []
    for index, scene in enumerate(read_scenes(path, group)):
        with blaming(f"{group!r}, scene {index}"):
            _check_scene(scene, allowed)
            require(
                not condition or condition.rt60_s in (None, scene.rt60_s),
                "its RT60 is not its condition's",
            )
        if index >= _SAMPLED:
            continue
        asked_db = condition.snr_db if condition else scene.snr_db
        made = render(scene, speech.folder, asked_db, seed)
        snr_db = 10 * np.log10(np.mean(made.clean**2) / np.mean((made.audio - made.clean) ** 2))
        require(
            abs(snr_db - asked_db) < 0.1,
            f"{group!r}, scene {index}: the SNR is {snr_db:.1f} dB, not {asked_db:.1f}",
        )
        if room and scene.rt60_s >= _SHORTEST_DECAY_S:
            decays.append(
                acoustics.decay_time_s(scene.responses[0, 0], speech.sample_rate) / scene.rt60_s
            )
    if room and decays:  # Sabine's formula is known to ring long
        ratio, most = np.median(decays), 2 if room.absorption == "sabine" else 1 + _DECAY_TOLERANCE
        least = 0.6 if room.absorption == "sabine" else 1 - _DECAY_TOLERANCE
        require(
            least <= ratio <= most,
            f"{group!r}: the measured RT60 is {ratio:.2f} times the requested one",
        )
