"""All that is needed to train one network with one seed, and to export it."""

from dataclasses import dataclass, replace
from pathlib import Path

from torch import Tensor

from pgcc.lab.training.data import DataModule
from pgcc.lab.training.module import SupervisedModule
from pgcc.models import runtime
from pgcc.models.card import ModelCard


@dataclass(frozen=True)
class Signature:
    """The exported graph's inputs and outputs. Axes that may vary are named by their index."""

    example: dict[str, Tensor]  # inputs to trace the network with, in the order of its arguments
    input_axes: dict[str, dict[int, str]]
    output_axes: dict[str, dict[int, str]]  # every output, in order


@dataclass(frozen=True, kw_only=True)
class Task:
    module: SupervisedModule
    data: DataModule
    epochs: int
    patience: int | None = None  # stop after this many epochs without a better validation loss
    card: ModelCard  # its `training` has every setting that the weights depend on
    signature: Signature
    sources: tuple[Path, ...]  # the data and code that the weights depend on: files or folders


def continued(task: Task, start: Path) -> Task:
    """Its card also tells of the model that it starts from, and of all that it has heard."""
    earlier = runtime.load(start).card
    card = replace(
        task.card,
        speakers=tuple(sorted({*task.card.speakers, *earlier.speakers})),
        training=earlier.training | task.card.training | {"start": earlier.training},
    )
    return replace(task, card=card, sources=(*task.sources, start))
