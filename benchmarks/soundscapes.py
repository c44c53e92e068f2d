"""Talkers and other sounds in random simulated rooms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import signal

from benchmarks import scenes
from benchmarks.scenes import Scene, ring
from pgcc._types import Array
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import Corpus, read_mono
from pgcc.lab.data.talking import BLOCK, talking

CIRCLE = ring(6, 0.045)
_SPACINGS_M = (0.05, 0.1, 0.2)
_LEAD, _SPEECH = SAMPLE_RATE, 6 * SAMPLE_RATE  # samples of quiet, and then of speech
_LONGEST_SOUND = 30 * SAMPLE_RATE
_SENSOR_SNR_DB = 30
_HIGH_PASS = signal.butter(2, 40, "high", fs=SAMPLE_RATE, output="sos")


@dataclass(frozen=True)
class Heard:
    audio: Array
    mics_m: Array
    spoken: Array  # for each frame, whether someone talks
    angle_deg: float = np.nan  # the talker's, for a pair


def recorded(sound: Array, responses: Array, snr_db: float, rng: np.random.Generator) -> Array:
    """Image sources add a file's offset up to a rumble, which would count toward the SNR."""
    return scenes.recorded(signal.sosfilt(_HIGH_PASS, sound), responses, snr_db, rng)


def voices(corpus: Corpus, split: str) -> list[Array]:
    """Each speaker's utterances on end, cut to six seconds."""
    files = defaultdict(list)
    for each in sorted(corpus.split(split), key=lambda each: each.name):
        files[each.speaker].append(corpus.folder / each.file)
    joined = (
        np.concatenate([read_mono(f, SAMPLE_RATE) for f in own[:5]]) for own in files.values()
    )
    return [each[:_SPEECH] for each in joined]


def _after_a_pause(voice: Array) -> tuple[Array, Array]:
    """And the frames of which two thirds have talking."""
    padded, blocks = np.pad(voice, (_LEAD, 0)), FRAME_LENGTH // BLOCK
    flags = talking(padded)[: len(padded) // FRAME_LENGTH * blocks]
    return padded, flags.reshape(-1, blocks).mean(axis=1) > 2 / 3


def _pair(rng: np.random.Generator) -> Array:
    """Along y, so that a level source's angle is its azimuth."""
    return np.outer([-0.5, 0.5], [0, rng.choice(_SPACINGS_M), 0])


def _places(rng: np.random.Generator) -> tuple[Scene, Scene, float]:
    """Two places in one room that are 30 degrees or more apart, and the first one's azimuth."""
    first, rt60_s = rng.uniform(-60, 60), rng.uniform(0.2, 0.7)
    second = rng.choice([each for each in range(-70, 71) if abs(each - first) >= 30])
    scene = Scene.drawn(rng, first, rng.uniform(1, 2.5), 0, rt60_s)
    toward = [np.cos(np.radians(second)), np.sin(np.radians(second)), 0]
    return scene, Scene(scene.room, rt60_s, rng.uniform(1, 1.75) * np.array(toward)), first


def sound_alone(path: Path) -> Heard:
    rng = seeding.generator("sounds", path.name)
    sound, mics = read_mono(path, SAMPLE_RATE)[:_LONGEST_SOUND], _pair(rng)
    sound = np.pad(sound, (0, max(SAMPLE_RATE - len(sound), 0)))
    audio = recorded(sound, _places(rng)[0].in_free_air(mics), _SENSOR_SNR_DB, rng)
    return Heard(audio, mics, np.zeros(len(audio) // FRAME_LENGTH, bool))


def talkers_alone(speech: Sequence[Array], snr_db: float) -> Iterator[Heard]:
    """Round a circle of six microphones, at RT60 0.3 and 0.7 s in turn."""
    for index, voice in enumerate(speech):
        rng = seeding.generator("alone", index, snr_db)
        place = rng.uniform(0, 360), rng.uniform(1, 3), rng.uniform(5, 25)
        scene = Scene.drawn(rng, *place, (0.3, 0.7)[index % 2])
        voice, spoken = _after_a_pause(voice)
        yield Heard(recorded(voice, scene.in_free_air(CIRCLE), snr_db, rng), CIRCLE, spoken)


def talkers_beside(speech: Sequence[Array], sounds: Sequence[Path]) -> Iterator[Heard]:
    """The sound starts first, and is as loud at the microphones as the talker."""
    for index, voice in enumerate(speech):
        rng = seeding.generator("beside", index, sounds[index % len(sounds)].name)
        sound, mics = read_mono(sounds[index % len(sounds)], SAMPLE_RATE), _pair(rng)
        (voice, spoken), (own, other, angle_deg) = _after_a_pause(voice), _places(rng)
        sound = np.resize(np.roll(sound, rng.integers(len(sound))), len(voice))
        talker = recorded(voice, own.in_free_air(mics), _SENSOR_SNR_DB, rng)
        rival = recorded(sound, other.in_free_air(mics), _SENSOR_SNR_DB, rng)
        level = talker[_LEAD:].std() / rival[_LEAD:].std()
        yield Heard(talker + level * rival, mics, spoken, angle_deg)


def _paths(response: Array) -> tuple[Array, Array]:
    """Its direct sound, from the first arrival's lead on, and the rest."""
    arrivals = (np.abs(response) > np.abs(response).max() / 4).argmax(axis=1, keepdims=True)
    direct = response * np.clip(1 - (np.arange(response.shape[1]) - arrivals - 8) / 8, 0, 1)
    return direct, response - direct


def talkers_with_echo(speech: Sequence[Array], *, blocked: bool) -> Iterator[Heard]:
    """With one reflection of -2 to +3 dB, 0.5 to 10 ms late; or with the direct sound 6 to 14 dB
    down, and a reflection of -6 dB."""
    for index, voice in enumerate(speech):
        rng = seeding.generator("echo", index, blocked)
        (voice, spoken), mics = _after_a_pause(voice), _pair(rng)
        own, other, angle_deg = _places(rng)
        (direct, rest), (echo, _) = (_paths(each.in_free_air(mics)) for each in (own, other))
        late = np.abs(direct).argmax(axis=1).mean() - np.abs(echo).argmax(axis=1).mean()
        late += np.exp(rng.uniform(*np.log([0.5e-3, 10e-3]))) * SAMPLE_RATE
        echo = np.pad(echo, [(0, 0), (0, direct.shape[1])])[:, : direct.shape[1]]
        echo = np.roll(echo, round(late), axis=1) * np.linalg.norm(direct) / np.linalg.norm(echo)
        levels_db = (rng.uniform(-14, -6), -6) if blocked else (0, rng.uniform(-2, 3))
        direct_gain, echo_gain = 10 ** (np.array(levels_db) / 20)
        response = direct_gain * direct + echo_gain * echo + rest
        yield Heard(recorded(voice, response, _SENSOR_SNR_DB, rng), mics, spoken, angle_deg)
