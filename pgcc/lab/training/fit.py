"""Training one task with Lightning's `Trainer`."""

import logging
import warnings
from dataclasses import dataclass

import pytorch_lightning as pl
import torch
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning.callbacks import EarlyStopping

from pgcc.errors import InputError
from pgcc.lab.training.checkpoints import AtomicCheckpointIO, Checkpoints
from pgcc.lab.training.hardware import resolved
from pgcc.lab.training.history import LossHistory
from pgcc.lab.training.module import VALIDATION_LOSS
from pgcc.lab.training.settings import Hardware
from pgcc.lab.training.task import Task


@dataclass(frozen=True, kw_only=True)
class TrainingRecord:
    """What ``auto`` resolved to, and how the losses went. It holds no times and no paths."""

    accelerator: str
    devices: int
    strategy: str
    precision: str
    threads: int
    parameters: int
    best_epoch: int  # counted from 1
    history: list[dict[str, float]]


class _ResumableEarlyStopping(EarlyStopping):
    """Lightning restores the count of epochs without progress, but not its decision to stop."""

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if self.wait_count >= self.patience:
            trainer.should_stop = True


def fit(task: Task, hardware: Hardware, checkpoints: Checkpoints) -> TrainingRecord:
    """Train, or go on from the latest checkpoint, and leave the last epoch's weights in place."""
    network, history = task.module.network, LossHistory()
    hardware = resolved(hardware, network)
    callbacks: list[pl.Callback] = [history, *checkpoints.callbacks()]
    if task.patience:
        callbacks.append(
            _ResumableEarlyStopping(
                VALIDATION_LOSS, patience=task.patience, check_on_train_epoch_end=True
            )
        )
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning")  # advice that does not apply
        warnings.filterwarnings("ignore", "Grad strides do not match")  # channels last, under DDP
        trainer = _trainer(task, hardware, callbacks)
        resume_from = checkpoints.latest if checkpoints.resumable else None
        trainer.fit(task.module, datamodule=task.data, ckpt_path=resume_from)
    return TrainingRecord(
        accelerator=trainer.strategy.root_device.type,
        devices=trainer.num_devices,
        strategy=type(trainer.strategy).__name__,
        precision=hardware.precision,
        threads=torch.get_num_threads(),
        parameters=sum(weights.numel() for weights in network.parameters()),
        best_epoch=history.best_epoch,
        history=history.epochs,
    )


def _trainer(task: Task, hardware: Hardware, callbacks: list[pl.Callback]) -> pl.Trainer:
    try:
        return pl.Trainer(
            **hardware.model_dump(),
            max_epochs=task.epochs,
            gradient_clip_val=task.module.optimisation.max_gradient_norm,
            callbacks=callbacks,
            # Named, or Lightning would take a SLURM or MPI job around it for its own cluster.
            plugins=[LightningEnvironment(), AtomicCheckpointIO()],
            deterministic=None if hardware.accelerator == "cpu" else "warn",
            use_distributed_sampler=False,  # the DataModule shares out the steps
            reload_dataloaders_every_n_epochs=1,
            num_sanity_val_steps=0,
            logger=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
    except (ValueError, MisconfigurationException) as error:
        raise InputError(f"trainer: {error}") from None
