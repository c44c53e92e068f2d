"""The LightningModule: a network, a loss and an optimiser."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import pytorch_lightning as pl
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from pgcc.lab.common import seeding
from pgcc.lab.training.data import Batch

TRAIN_LOSS, VALIDATION_LOSS = "train_loss", "validation_loss"

N = TypeVar("N", bound=nn.Module)
Loss = Callable[[Any, Any], Tensor]  # a network's outputs and a batch's targets to their mean loss


@dataclass(frozen=True)
class Optimisation:
    optimiser: Callable[[Iterator[nn.Parameter]], torch.optim.Optimizer]
    # The share of the run that is done, from 0 to 1, to a factor on the learning rate.
    schedule: Callable[[float], float] = lambda _progress: 1
    max_gradient_norm: float | None = None


def seeded_network(build: Callable[[], N], seed: int) -> N:
    """A new network whose first weights depend on the seed alone."""
    torch.manual_seed(seeding.number(seed, "weights"))
    return build()


class SupervisedModule(pl.LightningModule):
    def __init__(
        self, network: nn.Module, loss: Loss, optimisation: Optimisation, seed: int
    ) -> None:
        super().__init__()
        self.network, self.loss, self.optimisation, self.seed = network, loss, optimisation, seed

    def on_train_epoch_start(self) -> None:
        # For dropout. Lightning's checkpoints hold no random state.
        torch.manual_seed(seeding.number(self.seed, self.current_epoch, self.global_rank))

    def training_step(self, batch: Batch) -> Tensor:
        return self._logged_loss(TRAIN_LOSS, batch)

    def validation_step(self, batch: Batch) -> Tensor:
        return self._logged_loss(VALIDATION_LOSS, batch)

    def _logged_loss(self, name: str, batch: Batch) -> Tensor:
        outputs = self.network(*batch.inputs.values())
        with torch.autocast(self.device.type, enabled=False):  # bf16 has too few digits for a loss
            loss = self.loss(outputs, batch.targets)
        # Averaged over the processes, so that all agree on the best epoch and on when to stop.
        self.log(name, loss, on_step=False, on_epoch=True, sync_dist=True, batch_size=batch.frames)
        return loss

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimiser = self.optimisation.optimiser(self.network.parameters())
        # The schedule counts the optimiser's steps, which all processes share. Their batches
        # differ, so a rate that came from the batch would make the replicas drift apart.
        steps, schedule = self.trainer.estimated_stepping_batches, self.optimisation.schedule
        scheduler = LambdaLR(optimiser, lambda step: schedule((step + 0.5) / steps))
        return {
            "optimizer": optimiser,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }
