"""Scenes in measured rooms."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import Utterance
from pgcc.lab.rooms.acoustics import diffuse
from pgcc.lab.scenarios.measured import MeasuredPair, read_pairs, read_responses
from pgcc.lab.simulation.scenes import Scene

# The noise's delay differs from the talker's by at least this share of the pair's longest.
_OTHER_PLACE = 0.2
_DIFFUSE_TAPS = 4096


def noise_response(
    talker: int, pairs: Sequence[MeasuredPair], responses: Sequence[Array], sample_rate: int
) -> Array:
    """Of the same microphones to another place; failing that, to sound from all around."""
    own = pairs[talker]
    rng = seeding.generator("noise place", own.file, own.channels)
    elsewhere = [
        response
        for pair, response in zip(pairs, responses, strict=True)
        if Path(pair.file).parent == Path(own.file).parent
        and (pair.channels, pair.spacing_m) == (own.channels, own.spacing_m)
        and abs(pair.tdoa_s - own.tdoa_s) >= _OTHER_PLACE * own.spacing_m / SPEED_OF_SOUND
    ]
    if elsewhere:
        return elsewhere[rng.integers(len(elsewhere))]
    white = np.fft.rfft(rng.standard_normal((2, _DIFFUSE_TAPS)))
    hz = np.fft.rfftfreq(_DIFFUSE_TAPS, 1 / sample_rate)
    return np.fft.irfft(diffuse(white, hz, own.spacing_m)).astype(np.float32)


def measured_scene(
    utterance: Utterance, mics_m: Array, responses: Sequence[Array], tdoa_s: float
) -> Scene:
    """``responses`` are the talker's, and perhaps a noise source's."""
    taps = max(each.shape[1] for each in responses)
    return Scene(
        name=utterance.name,
        files=[utterance.file],
        talker="still",
        responses=np.stack(
            [np.pad(each, [(0, 0), (0, taps - each.shape[1])]) for each in responses]
        ),
        sources_m=np.full((1, 3), np.nan),
        tdoa_s=np.array([tdoa_s]),
        mics_m=mics_m,
        onset=int(np.abs(responses[0]).sum(axis=0).argmax()),
        speed_of_sound=SPEED_OF_SOUND,
    )


def measured_scenes(
    folder: Path, utterances: Sequence[Utterance], sample_rate: int, *, with_noise: bool
) -> Iterator[Scene]:
    """Pairs and utterances are taken in turn, until all are used and every pair equally often."""
    pairs = read_pairs(folder)
    responses = read_responses(folder, pairs, sample_rate)
    for index in range(math.ceil(len(utterances) / len(pairs)) * len(pairs)):
        talker = index % len(pairs)
        sources = [responses[talker]]
        if with_noise:
            sources.append(noise_response(talker, pairs, responses, sample_rate))
        mics_m = np.array([[0, 0, 0], [0, pairs[talker].spacing_m, 0]])
        utterance = utterances[index % len(utterances)]
        yield measured_scene(utterance, mics_m, sources, pairs[talker].tdoa_s)
