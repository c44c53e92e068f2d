"""Training our network on speech in random rooms."""

import inspect
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from torch import nn

from pgcc import features
from pgcc.geometry import pair
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab import augmentation
from pgcc.lab.augmentation import bank
from pgcc.lab.augmentation.mixing import Mixer
from pgcc.lab.augmentation.pool import pool_for
from pgcc.lab.augmentation.settings import Augmentation
from pgcc.lab.data.corpus import Corpus, read_mono
from pgcc.lab.models.evidence.data import TrainingBatches, ValidationBatches, split_rooms
from pgcc.lab.models.evidence.loss import evidence_loss
from pgcc.lab.models.evidence.network import EvidenceNet
from pgcc.lab.models.evidence.optimiser import Muon, warm_up_and_decay
from pgcc.lab.rooms import acoustics
from pgcc.lab.training.data import Batch, DataModule
from pgcc.lab.training.module import Optimisation, SupervisedModule, seeded_network
from pgcc.lab.training.task import Signature, Task
from pgcc.models.card import ModelCard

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
class EvidenceSettings:
    epochs: int
    steps: int  # batches in an epoch
    learning_rate: float  # at its highest
    channels: int  # the network's width
    clips: int = 24  # in a batch
    weight_decay: float = 0.03
    max_gradient_norm: float = 2
    augmentation: Augmentation = field(default_factory=Augmentation)


def evidence_task(
    corpus: Corpus, sounds: Path, bank_file: Path, settings: EvidenceSettings, seed: int
) -> Task:
    training_rooms, validation_rooms = split_rooms(bank.read(bank_file))
    training, validation = speech_mixers(corpus, sounds, settings, len(validation_rooms), seed)
    data = DataModule(
        TrainingBatches(
            training, training_rooms, steps=settings.steps, clips=settings.clips, seed=seed
        ),
        ValidationBatches(validation, validation_rooms, seed=seed),
    )
    network = seeded_network(partial(EvidenceNet, settings.channels), seed)
    return task_on(data, network, corpus, sounds, bank_file, settings, seed)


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
    optimisation = Optimisation(
        partial(Muon, learning_rate=settings.learning_rate, decay=settings.weight_decay),
        schedule=warm_up_and_decay,
        max_gradient_norm=settings.max_gradient_norm,
    )
    return Task(
        module=SupervisedModule(network, evidence_loss, optimisation, seed),
        data=data,
        epochs=settings.epochs,
        card=ModelCard(
            kind="evidence",
            sample_rate=SAMPLE_RATE,
            frame_length=FRAME_LENGTH,
            spacing_range_m=bank.SPACING_RANGE_M,
            corpus=corpus.name,
            speakers=tuple(corpus.speakers("train", "validation")),
            training=asdict(settings) | {"seed": seed},
        ),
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
    by_frame, by_frame_and_lag = {0: "frames"}, {0: "frames", 1: "lags"}
    return Signature(
        example.inputs,
        input_axes={
            "cues": by_frame,
            "real": by_frame,
            "imag": by_frame,
            "short_steering": {2: "lags"},
            "long_steering": {2: "lags"},
            "places": {0: "lags"},
        },
        output_axes={"alone": by_frame_and_lag, "increment": by_frame_and_lag, "speech": by_frame},
    )
