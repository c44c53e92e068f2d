"""Recordings of sounds that are not speech, by kind."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from scipy import ndimage

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.lab.data.corpus import audio_files, read_mono

_BLOCK = 256  # samples
_SILENCE = 1e-4  # of a sound's loudest block's power
_LONGEST_GAP = 15  # blocks


def _tightened(sound: Array) -> Array:
    """At unit power, with its silences cut short."""
    padded = np.pad(sound - sound.mean(), (0, _BLOCK * (_LONGEST_GAP // 2)))
    blocks = split_frames(padded[:, None], _BLOCK)[:, 0]
    power = blocks.var(axis=1)
    kept = blocks[ndimage.maximum_filter1d(power, _LONGEST_GAP) >= _SILENCE * power.max()].ravel()
    return np.asarray(kept / (kept.std() + 1e-20), np.float32)


class SoundLibrary:
    """Each kind's sounds follow one another. A kind with more of them is drawn more often, but far
    from in proportion, or music would crowd the others out."""

    def __init__(self, kinds: Mapping[str, Sequence[Array]]) -> None:
        self._kinds = [np.concatenate(list(map(_tightened, each))) for each in kinds.values()]
        weights = np.cbrt([len(each) for each in self._kinds])
        self._chances = weights / weights.sum()

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """A file's kind is its folder. None if there are no sounds."""
        kinds = defaultdict(list)
        for path in audio_files(folder) if folder.is_dir() else []:
            kinds[str(path.parent)].append(read_mono(path, SAMPLE_RATE))
        return cls(kinds) if kinds else None

    def excerpt(self, samples: int, rng: np.random.Generator) -> Array:
        sounds = self._kinds[rng.choice(len(self._kinds), p=self._chances)]
        start = rng.integers(len(sounds))
        if start + samples <= len(sounds):
            return sounds[start : start + samples]
        return np.resize(np.roll(sounds, -start), samples)
