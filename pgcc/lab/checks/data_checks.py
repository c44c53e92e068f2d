"""Checks of speech, rooms, features and models. Each raises an `InputError` with the fault."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from pgcc.errors import InputError, require
from pgcc.estimation import methods
from pgcc.evidence.scorer import Frames
from pgcc.geometry import pair as geometry
from pgcc.geometry.pair import Pair
from pgcc.lab.augmentation import bank
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.rooms import acoustics
from pgcc.lab.simulation import matrices
from pgcc.lab.simulation.config import Room
from pgcc.lab.simulation.rendering import render
from pgcc.lab.simulation.scenes import Condition, Scene, read_scenes, scene_counts
from pgcc.models import runtime as models

_SAMPLED = 8  # scenes of each group that are rendered and measured
_DECAY_TOLERANCE = 0.15
_SHORTEST_DECAY_S = 0.15  # below it there are too few echoes to fit a line to


def corpus(folder: Path, sample_rate: int, sizes: dict[str, int]) -> None:
    found = Corpus.open(folder)
    for split, size in sizes.items():
        require(
            len(found.split(split)) == size,
            f"the split {split} has {len(found.split(split))} utterances, not {size}",
        )
    leaked = set(found.speakers("test")) & set(found.speakers("train", "validation"))
    require(not leaked, f"test speakers are in training: {sorted(leaked)}")
    for utterance in found.utterances:
        audio, rate = soundfile.read(folder / utterance.file, dtype="float32")
        require(rate == sample_rate, f"{utterance.file} is at {rate} Hz, not {sample_rate}")
        require(
            audio.shape == (utterance.samples,),
            f"{utterance.file} has the shape {audio.shape}, not ({utterance.samples},)",
        )
        require(
            np.isfinite(audio).all() and audio.any(), f"{utterance.file} is silent or not finite"
        )


def _scene(scene: Scene, allowed: set[str]) -> None:
    shape = scene.responses.shape
    require(
        len(shape) == 3 and shape[1] == len(scene.mics_m), f"its responses have the shape {shape}"
    )
    require(
        np.isfinite(scene.responses).all() and scene.responses.any(),
        "its responses are empty or not finite",
    )
    require(set(scene.files) <= allowed, f"its speech {list(scene.files)} is from another split")
    slack = 1.1 if math.isnan(scene.rt60_s) else 1 + 1e-9  # a measured spacing is never exact
    reach_s = slack * scene.spacing_m / scene.speed_of_sound
    require(np.all(np.abs(scene.tdoa_s) <= reach_s), "its label is beyond what the spacing allows")
    if not math.isnan(scene.rt60_s):
        expected = geometry.tdoa_s(scene.sources_m, scene.mics_m, scene.speed_of_sound)
        require(
            np.allclose(scene.tdoa_s, expected, rtol=0, atol=1e-9),
            "its label does not follow from its positions",
        )


def scenes(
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
        try:
            _scene(scene, allowed)
            require(
                not condition or condition.rt60_s in (None, scene.rt60_s),
                "its RT60 is not its condition's",
            )
        except InputError as error:
            raise InputError(f"{group!r}, scene {index}: {error}") from None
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


def features(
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


def rooms_bank(path: Path, spacings: int, rooms: int) -> None:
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


def model(path: Path, features_path: Path | None, speech: Corpus, pair: Pair) -> None:
    card = models.load(path).card
    require(not set(card.speakers) & set(speech.speakers("test")), "it trained on test speakers")
    if features_path:
        with open_hdf5(features_path, "features") as file:
            for name in ("sample_rate", "frame_length", "betas", "lags", "scaled"):
                require(
                    np.array_equal(getattr(card, name), file.attrs[name]),
                    f"its {name} is not that of {features_path}",
                )
    method = methods.from_model(path, "frame")
    frames = np.random.default_rng(0).standard_normal((4, 2, method.frame_length), np.float32)
    probe = Pair(card.spacing_range_m[0], pair.speed_of_sound, method.sample_rate)
    outputs = vars(method.scorer(probe).score(Frames(frames, method.sample_rate))).values()
    require(
        all(output is None or np.isfinite(output).all() for output in outputs),
        "its output is not finite",
    )
    history = json.loads(path.with_suffix(".json").read_text())["history"]
    require(
        history and np.isfinite([list(epoch.values()) for epoch in history]).all(),
        "its losses are missing or not finite",
    )
