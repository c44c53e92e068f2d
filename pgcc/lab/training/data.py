"""Batches that depend only on their place in the run.

A training batch is a pure function of the seed, the epoch and the step. So a resumed run sees
what an undisturbed one would have, and no random state has to be saved.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import pytorch_lightning as pl
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.utils.data import DataLoader, Sampler

from pgcc.lab.training.hardware import batch_workers


class Batch(NamedTuple):
    inputs: dict[str, Tensor]  # the network's arguments in order; the first has a row a frame
    targets: Any  # for the loss: a tensor, or a named tuple of them

    @property
    def frames(self) -> int:
        return len(next(iter(self.inputs.values())))


class TrainingSet(Protocol):
    """A dataset of whole batches, indexed by ``(epoch, step)``. Its length is an epoch's steps."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: tuple[int, int], /) -> Batch: ...


class ValidationSet(Protocol):
    """A dataset of whole batches, the same in every epoch."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Batch: ...


class StepSampler(Sampler[tuple[int, int]]):
    """One process's share of an epoch's steps.

    Processes average their gradients, so each must take as many steps as the others. Where the
    steps do not divide evenly, the first ones are taken twice.
    """

    def __init__(self, steps: int, rank: int, processes: int, epoch: int) -> None:
        padded = math.ceil(steps / processes) * processes
        self._steps = [(epoch, step % steps) for step in range(rank, padded, processes)]

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self._steps)


class DataModule(pl.LightningDataModule):
    """Processes share out the training batches. Each validates on every validation batch."""

    def __init__(self, training: TrainingSet, validation: ValidationSet) -> None:
        super().__init__()
        self.training, self.validation = training, validation

    def train_dataloader(self) -> DataLoader[Batch]:
        """Of the current epoch. Workers fetch ahead, before Lightning would tell a sampler which
        epoch it is; so the trainer asks for a new loader in each."""
        trainer = self.trainer
        assert trainer is not None
        place = trainer.global_rank, trainer.world_size, trainer.current_epoch
        return self._loader(self.training, StepSampler(len(self.training), *place))

    def val_dataloader(self) -> DataLoader[Batch]:
        return self._loader(self.validation, None)

    def _loader(self, batches: Any, sampler: StepSampler | None) -> DataLoader[Batch]:
        assert self.trainer is not None
        workers = batch_workers(self.trainer.strategy.root_device, self.trainer.num_devices)
        return DataLoader(
            batches,
            batch_size=None,
            sampler=sampler,
            num_workers=workers,
            worker_init_fn=_on_one_thread,
            pin_memory=self.trainer.strategy.root_device.type == "cuda",
            # Without a generator of its own a loader draws from dropout's, and not at the same
            # moment in a resumed run as in an undisturbed one.
            generator=torch.Generator(),
        )


def _on_one_thread(_worker: int) -> None:
    threadpool_limits(1)
