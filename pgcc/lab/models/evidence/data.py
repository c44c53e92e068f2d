"""Batches for our network: clips that are mixed afresh for every step.

The clips of a batch share a spacing, since that sets how many lags the network scores.
"""

from collections.abc import Sequence

import numpy as np
import torch

from pgcc.features import cells
from pgcc.features.spectra import levelled
from pgcc.geometry.limits import STRETCH
from pgcc.geometry.pair import Pair
from pgcc.lab.augmentation.bank import Rooms
from pgcc.lab.augmentation.mixing import Clips, Mixer
from pgcc.lab.common import seeding
from pgcc.lab.models.evidence.loss import Targets
from pgcc.lab.training.data import Batch

_VALIDATION_SHARE = 1 / 16  # of each spacing's rooms
_VALIDATION_CLIPS = 8  # for each spacing
_ALL_LAGS_CHANCE = 0.3  # that a batch scores as many as a recording does, which is slower


def split_rooms(bank: Sequence[Rooms]) -> tuple[list[Rooms], list[Rooms]]:
    """The rooms to train in, and others of the same spacings to validate in."""
    held_out = max(2, int(len(bank[0]) * _VALIDATION_SHARE))  # a talker's and a noise source's
    return [rooms[held_out:] for rooms in bank], [rooms[:held_out] for rooms in bank]


def as_batch(clips: Clips, stretch: float = 1, scored: float = 1) -> Batch:
    """Through the same feature code as a user's recording.

    The delays reach ``stretch`` times as far as the spacing allows, and the lags that the network
    scores ``scored`` times, if that is further.
    """
    stated = Pair(clips.spacing_m)
    limit = max(stretch, scored) * stated.max_lag
    inputs = cells.frame_inputs(levelled(clips.frames))
    inputs |= cells.pair_inputs(stated, limit)
    return Batch(
        {name: torch.as_tensor(value, dtype=torch.float32) for name, value in inputs.items()},
        Targets.of(clips, Pair(clips.spacing_m * stretch), cells.scored_lags(stated, limit)),
    )


def _mixed_batch(mixer: Mixer, rooms: Rooms, clips: int, rng: np.random.Generator) -> Batch:
    settings = mixer.settings.obstacles
    stretch = rng.uniform(*settings.stretch) if rng.random() < settings.stretch_chance else 1
    scored = STRETCH if stretch > 1 or rng.random() < _ALL_LAGS_CHANCE else 1
    return as_batch(mixer.clips(rooms, clips, rng, stretch), stretch, scored)


class TrainingBatches:
    """Each at a spacing that is drawn at random."""

    def __init__(
        self, mixer: Mixer, bank: Sequence[Rooms], *, steps: int, clips: int, seed: int
    ) -> None:
        self._mixer, self._bank = mixer, bank
        self._steps, self._clips, self._seed = steps, clips, seed

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, index: tuple[int, int]) -> Batch:
        rooms = self._bank[seeding.number(self._seed, "spacing", *index) % len(self._bank)]
        rng = seeding.generator(self._seed, "train", index)
        return _mixed_batch(self._mixer, rooms, self._clips, rng)


class ValidationBatches:
    """One for each spacing."""

    def __init__(self, mixer: Mixer, bank: Sequence[Rooms], *, seed: int) -> None:
        self._mixer, self._bank, self._seed = mixer, bank, seed

    def __len__(self) -> int:
        return len(self._bank)

    def __getitem__(self, index: int) -> Batch:
        rng = seeding.generator(self._seed, "validation", index)
        return _mixed_batch(self._mixer, self._bank[index], _VALIDATION_CLIPS, rng)
