"""Training the speech detector on talkers among other sounds."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pgcc import features, speech
from pgcc.features.spectra import levelled
from pgcc.lab import augmentation
from pgcc.lab.augmentation import bank
from pgcc.lab.augmentation.bank import Rooms
from pgcc.lab.augmentation.pool import pool_for
from pgcc.lab.augmentation.soundscapes import Soundscape, SoundscapeMixer
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models import evidence
from pgcc.lab.models.evidence.data import split_rooms
from pgcc.lab.models.evidence.loss import speech_loss
from pgcc.lab.models.evidence.recipe import Recipe
from pgcc.lab.models.speech.network import SpeechNet
from pgcc.lab.training.data import Batch, DataModule
from pgcc.lab.training.module import SupervisedModule, seeded_network
from pgcc.lab.training.task import Signature, Task
from pgcc.speech.detector import LOOK_AHEAD, STATE
from pgcc.speech.features import SpeechFeatures

_CODE = (  # what a checkpoint depends on, besides `pgcc.lab.training`
    *(Path(inspect.getfile(each)).parent for each in (SpeechNet, Corpus)),
    *(Path(inspect.getfile(each)).parent for each in (augmentation, evidence, features, speech)),
)
_MOST_SOUNDS = 3000  # they are held in memory
_MOST_VALIDATION_BATCHES = 24
_LIVE_WEIGHT = 0.4  # of the answer that has no look-ahead


@dataclass(frozen=True, kw_only=True)
class SpeechSettings(Recipe):
    clips: int = 24  # in a batch
    weight_decay: float = 0.1
    max_gradient_norm: float = 1
    soundscape: Soundscape = field(default_factory=Soundscape)


@dataclass(frozen=True)
class _Batches:
    mixer: SoundscapeMixer
    bank: Sequence[Rooms]
    steps: int
    clips: int
    names: tuple[object, ...]  # they seed the batches

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, index: int | tuple[int, int]) -> Batch:
        rng = seeding.generator(*self.names, index)
        rooms = self.bank[int(rng.integers(len(self.bank)))]
        clips, labels = self.mixer.clips(rooms, self.clips, rng)
        heard = [SpeechFeatures().push(levelled(each), np.ptp(each, axis=-1)) for each in clips]
        inputs = {
            "features": torch.as_tensor(np.stack(heard, axis=1)),
            "state": torch.zeros(1, self.clips, STATE),
        }
        return Batch(inputs, torch.as_tensor(labels.T, dtype=torch.float32))


def detector_loss(outputs: tuple[Tensor, Tensor], labels: Tensor) -> Tensor:
    """``labels`` is ``(frames, clips)``. The k-th log-odds are of the frame k before."""
    log_odds = outputs[0].float()
    padded = functional.pad(labels, (0, 0, LOOK_AHEAD, 0), value=torch.nan)
    earlier = padded.unfold(0, LOOK_AHEAD + 1, 1).flip(-1)
    live = speech_loss(log_odds[..., 0], labels)
    return _LIVE_WEIGHT * live + (1 - _LIVE_WEIGHT) * speech_loss(log_odds, earlier)


def speech_task(
    corpus: Corpus, sounds: Path, bank_file: Path, settings: SpeechSettings, seed: int
) -> Task:
    def batches(split: str, rooms: list[Rooms], steps: int, total: int) -> _Batches:
        pool = pool_for(split, corpus, sounds, min(2 * total + 8, _MOST_SOUNDS), seed)
        mixer = SoundscapeMixer(pool, settings.soundscape)
        return _Batches(mixer, rooms, steps, settings.clips, (seed, "speech", split))

    training_rooms, validation_rooms = split_rooms(bank.read(bank_file))
    checks = min(settings.steps // 8 + 1, _MOST_VALIDATION_BATCHES)
    data = DataModule(
        batches("train", training_rooms, settings.steps, settings.epochs * settings.steps),
        batches("validation", validation_rooms, checks, checks),
    )
    optimisation = settings.optimisation()
    example = {name: value[:, :1] for name, value in data.validation[0].inputs.items()}
    return Task(
        module=SupervisedModule(seeded_network(SpeechNet, seed), detector_loss, optimisation, seed),
        data=data,
        epochs=settings.epochs,
        card=settings.card("speech", corpus, seed=seed),
        signature=Signature(
            example,
            input_axes={"features": {0: "frames"}},
            output_axes={"speech": {0: "frames"}, "next_state": {}},
        ),
        sources=(corpus.folder, sounds, bank_file, *_CODE),
    )
