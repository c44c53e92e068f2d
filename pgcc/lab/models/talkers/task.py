"""Training the talker network on stored examples."""

import inspect
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from pgcc.evidence.votes import SECTORS
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.examples.layout import KIND, LABELS, VOTE_STEPS
from pgcc.lab.models.evidence.recipe import Recipe
from pgcc.lab.models.talkers.loss import talker_loss
from pgcc.lab.models.talkers.network import TalkerNet
from pgcc.lab.training.data import Batch, DataModule
from pgcc.lab.training.export import graph_of, set_weights, stored_weights
from pgcc.lab.training.module import SupervisedModule, seeded_network
from pgcc.lab.training.task import Signature, Task, continued
from pgcc.multitalker.maps import SHAPES
from pgcc.multitalker.peaks import CHANNELS, SECTOR_AZIMUTH_DEG, WEDGES

_CODE = Path(__file__).parent, Path(inspect.getfile(Recipe)).parent  # what a checkpoint depends on


@dataclass(frozen=True, kw_only=True)
class TalkerSettings(Recipe):
    clips: int = 4  # in a batch
    weight_decay: float = 0.05
    max_gradient_norm: float = 5


def _batch(examples: Path, split: str, rows: list[int], *, mirrored: bool = False) -> Batch:
    with open_hdf5(examples, KIND) as file:
        found = {name: np.stack([each[row] for row in rows]) for name, each in file[split].items()}
    if mirrored:  # as the mirror image of the room would be heard
        halves = found["maps"].reshape(*found["maps"].shape[:2], -1, 2, SECTORS)
        found["maps"] = halves[..., ::-1, ::-1].reshape(found["maps"].shape)
        found["votes"] = found["votes"][..., ::-1].copy()
        found[LABELS] = SECTOR_AZIMUTH_DEG[[0, -1]].sum() - found[LABELS]
    inputs = {name: torch.as_tensor(found[name]).float() for name in SHAPES}
    inputs["votes"] /= VOTE_STEPS
    inputs["earlier"] = torch.zeros(len(rows), 0, WEDGES, CHANNELS)
    return Batch(inputs, torch.as_tensor(found[LABELS]).float())


@dataclass(frozen=True)
class _TrainingBatches:
    examples: Path
    scenes: int
    settings: TalkerSettings
    seed: int

    def __len__(self) -> int:
        return self.settings.steps

    def __getitem__(self, index: tuple[int, int]) -> Batch:
        rng = seeding.generator(self.seed, "talkers", index)
        rows = rng.integers(self.scenes, size=self.settings.clips).tolist()
        return _batch(self.examples, "train", rows, mirrored=bool(rng.integers(2)))


@dataclass(frozen=True)
class _ValidationBatches:
    examples: Path
    scenes: int

    def __len__(self) -> int:
        return self.scenes

    def __getitem__(self, index: int) -> Batch:
        return _batch(self.examples, "validation", [index])


def _loaded(path: Path) -> TalkerNet:
    with graph_of(path) as graph:
        set_weights(network := TalkerNet(), stored_weights(graph))
    return network


def talker_task(
    corpus: Corpus, examples: Path, settings: TalkerSettings, seed: int, start: Path | None = None
) -> Task:
    """``start`` is a model to go on from, in place of random weights."""
    with open_hdf5(examples, KIND) as file:
        scenes = {split: len(group[LABELS]) for split, group in file.items()}
    data = DataModule(
        _TrainingBatches(examples, scenes["train"], settings, seed),
        _ValidationBatches(examples, scenes["validation"]),
    )
    network = _loaded(start) if start else seeded_network(TalkerNet, seed)
    example = data.validation[0].inputs | {"earlier": torch.zeros(1, 2, WEDGES, CHANNELS)}
    task = Task(
        module=SupervisedModule(network, talker_loss, settings.optimisation(), seed),
        data=data,
        epochs=settings.epochs,
        card=settings.card("talkers", corpus, scenes=scenes["train"], seed=seed),
        signature=Signature(
            example,
            input_axes={name: {1: "frames"} for name in SHAPES} | {"earlier": {1: "earlier"}},
            output_axes={name: {1: "all"} for name in ("live", "offline", "next_earlier")},
        ),
        sources=(examples, *_CODE),
    )
    return continued(task, start) if start else task
