"""Training clips cut from labelled recordings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import FRAME_LENGTH
from pgcc.lab.adaptation.device import FRAMES, Recording
from pgcc.lab.adaptation.pairs import pair_delays
from pgcc.lab.augmentation.mixing import Clips
from pgcc.lab.augmentation.settings import Labels
from pgcc.lab.augmentation.signals import frame_db, random_gain

# The starting model mostly hears these clips well. Noise makes them worth learning from, and keeps
# a few minutes of audio from being learned by heart.
_NOISE_CHANCE, _NOISE_DB = 0.7, (-30, 0)  # white, against the clip
_LEAST_SPEECH_FRAMES = 2


@dataclass(frozen=True)
class Talker:
    """One label, as one pair hears it."""

    recording: Recording
    microphones: list[int]
    tdoa_s: float
    starts: Array  # the frames at which a clip may start


def _clip_starts(alone: Array, speech: Array) -> Array:
    """Of clips in which the starting model heard speech; if it heard none, of all."""
    if len(alone) <= FRAMES:
        return np.zeros(0, int)
    within = sliding_window_view(alone, FRAMES + 1).all(axis=1)
    spoken = sliding_window_view(speech == 1, FRAMES + 1).sum(axis=1) >= _LEAST_SPEECH_FRAMES
    return np.flatnonzero(within & spoken if (within & spoken).any() else within)


def talkers_by_spacing(recordings: Iterable[Recording]) -> dict[float, list[Talker]]:
    found = defaultdict(list)
    for each in recordings:
        for label, alone in zip(each.frames.labels, each.frames.alone.T, strict=True):
            if len(starts := _clip_starts(alone, each.frames.speech)):
                for microphones, spacing_m, tdoa_s in pair_delays(each.recording.array, label):
                    found[spacing_m].append(Talker(each, microphones, tdoa_s, starts))
    return found


def _clip(talker: Talker, rng: np.random.Generator) -> tuple[Array, Array]:
    """Audio ``(2, samples)``, and each frame's speech label."""
    first, shift = rng.choice(talker.starts), rng.integers(FRAME_LENGTH)
    start = first * FRAME_LENGTH + shift
    end = start + FRAMES * FRAME_LENGTH
    audio = talker.recording.recording.audio[start:end, talker.microphones].T
    # A shifted frame lies across two labelled ones, and keeps their label if they agree.
    labels = talker.recording.frames.speech[first : first + FRAMES + 1]
    speech = np.where(labels[:-1] == labels[1:], labels[1:], np.nan)
    if rng.random() < _NOISE_CHANCE:
        level = audio.std() * random_gain(_NOISE_DB, rng)
        noise = level * rng.standard_normal(audio.shape, np.float32)
        buried = frame_db(audio[0] / level) < Labels().speech_above_snr_db if level else False
        audio, speech = audio + noise, np.where(buried & (speech == 1), np.nan, speech)
    return audio, speech


def recorded_clips(
    talkers: Sequence[Talker], spacing_m: float, count: int, rng: np.random.Generator
) -> Clips:
    chosen = [talkers[index] for index in rng.integers(len(talkers), size=count)]
    audio, speech = zip(*(_clip(talker, rng) for talker in chosen), strict=True)
    frames = split_frames(np.concatenate(audio, axis=1).T, FRAME_LENGTH)
    tdoa_s = np.array([talker.tdoa_s for talker in chosen])
    return Clips(frames, tdoa_s, np.concatenate(speech), spacing_m)
