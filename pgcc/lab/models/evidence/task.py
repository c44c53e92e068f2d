"""Training our network on speech in random rooms."""

import inspect
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from torch import nn

from pgcc import features
from pgcc.geometry import pair
from pgcc.lab import augmentation
from pgcc.lab.augmentation import bank
from pgcc.lab.augmentation.mixing import Mixer
from pgcc.lab.augmentation.pool import pool_for
from pgcc.lab.augmentation.settings import Augmentation
from pgcc.lab.data.corpus import Corpus, read_mono
from pgcc.lab.models.evidence.data import TrainingBatches, ValidationBatches, split_rooms
from pgcc.lab.models.evidence.loading import load_network
from pgcc.lab.models.evidence.loss import evidence_loss
from pgcc.lab.models.evidence.network import EvidenceNet
from pgcc.lab.models.evidence.recipe import Recipe
from pgcc.lab.rooms import acoustics
from pgcc.lab.training.data import Batch, DataModule
from pgcc.lab.training.module import SupervisedModule, seeded_network
from pgcc.lab.training.task import Signature, Task, continued

_CODE = (  # what a checkpoint depends on, besides `pgcc.lab.training`
    Path(__file__).parent,
    Path(augmentation.__file__).parent,
    Path(features.__file__).parent,
    Path(pair.__file__),
    Path(acoustics.__file__),
    Path(inspect.getfile(read_mono)),
)
_MOST_TRAINING_SOUNDS, _MOST_VALIDATION_SOUNDS = 1500, 100  # they are held in memory


@dataclass(frozen=True, kw_only=True)
class EvidenceSettings(Recipe):
    channels: int  # the widths of `EvidenceNet`
    lag_channels: int
    clips: int = 12  # in a batch
    weight_decay: float = 0.03
    max_gradient_norm: float = 2
    augmentation: Augmentation = field(default_factory=Augmentation)

    def of(self, network: EvidenceNet) -> Self:
        """With this network's widths."""
        return replace(self, channels=network.channels, lag_channels=network.lag_channels)


def evidence_task(
    corpus: Corpus,
    sounds: Path,
    bank_file: Path,
    settings: EvidenceSettings,
    seed: int,
    start: Path | None = None,
) -> Task:
    """``start`` is a model to go on from, in place of random weights."""
    training_rooms, validation_rooms = split_rooms(bank.read(bank_file))
    training, validation = speech_mixers(corpus, sounds, settings, len(validation_rooms), seed)
    data = DataModule(
        TrainingBatches(
            training, training_rooms, steps=settings.steps, clips=settings.clips, seed=seed
        ),
        ValidationBatches(validation, validation_rooms, seed=seed),
    )
    new = partial(EvidenceNet, settings.channels, settings.lag_channels)
    network = load_network(start).train() if start else seeded_network(new, seed)
    task = task_on(data, network, corpus, sounds, bank_file, settings.of(network), seed)
    return continued(task, start) if start else task


def task_on(
    data: DataModule,
    network: nn.Module,
    corpus: Corpus,
    sounds: Path,
    bank_file: Path,
    settings: EvidenceSettings,
    seed: int,
) -> Task:
    """Our loss, optimiser and card, for any batches that come from this corpus, sounds and bank."""
    optimisation = settings.optimisation()
    return Task(
        module=SupervisedModule(network, evidence_loss, optimisation, seed),
        data=data,
        epochs=settings.epochs,
        card=settings.card("evidence", corpus, seed=seed),
        signature=_signature(data.validation[len(data.validation) // 2]),
        sources=(corpus.folder, sounds, bank_file, *_CODE),
    )


def speech_mixers(
    corpus: Corpus, sounds: Path, settings: EvidenceSettings, validation_batches: int, seed: int
) -> tuple[Mixer, Mixer]:
    """For training and for validation, each with its own speech and sounds."""

    def mixer(split: str, size: int) -> Mixer:
        return Mixer(pool_for(split, corpus, sounds, size, seed), settings.augmentation)

    # Sounds take time to synthesise, so a short run gets few.
    training_sounds = min(settings.epochs * settings.steps // 2 + 8, _MOST_TRAINING_SOUNDS)
    validation_sounds = min(2 * validation_batches, _MOST_VALIDATION_SOUNDS)
    return mixer("train", training_sounds), mixer("validation", validation_sounds)


def _signature(example: Batch) -> Signature:
    by_row, by_row_and_lag = {0: "rows"}, {0: "rows", 1: "lags"}  # a row a pair and frame
    return Signature(
        example.inputs,
        input_axes={
            "cues": {0: "frames"},
            "short": by_row,
            "long": by_row,
            "short_steering": {2: "lags"},
            "long_steering": {2: "lags"},
            "places": {0: "places"},
        },
        output_axes={"alone": by_row_and_lag, "increment": by_row_and_lag, "speech": by_row},
    )
