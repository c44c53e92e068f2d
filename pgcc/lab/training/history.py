"""Each epoch's losses."""

import logging
import math
from typing import Any

import pytorch_lightning as pl

from pgcc.errors import InputError
from pgcc.lab.training.module import TRAIN_LOSS, VALIDATION_LOSS

log = logging.getLogger(__name__)


class LossHistory(pl.Callback):
    """Keeps and prints the losses, and refuses one that is not finite before it is saved."""

    def __init__(self) -> None:
        self.epochs: list[dict[str, float]] = []

    @property
    def best_epoch(self) -> int:
        """Counted from 1. Of equally good epochs the first, as in `ModelCheckpoint`."""
        losses = [epoch[VALIDATION_LOSS] for epoch in self.epochs]
        return losses.index(min(losses)) + 1

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if self.epochs and trainer.is_global_zero:
            log.info("resuming after epoch %d", len(self.epochs))

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        epoch = len(self.epochs) + 1
        losses = {
            name: trainer.callback_metrics[name].item() for name in (TRAIN_LOSS, VALIDATION_LOSS)
        }
        if not all(map(math.isfinite, losses.values())):
            raise InputError(f"the loss is not finite in epoch {epoch}; lower learning_rate")
        self.epochs.append(losses)
        if trainer.is_global_zero:
            log.info("epoch %d: training loss %.4f, validation loss %.4f", epoch, *losses.values())

    def state_dict(self) -> dict[str, Any]:
        return {"epochs": self.epochs}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.epochs = state_dict["epochs"]
