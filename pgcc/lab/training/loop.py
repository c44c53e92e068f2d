"""The Lightning loop that every network shares: seeding, resuming, patience, the best epoch."""

import copy
import io
import logging
import os
import warnings
from pathlib import Path
from typing import Any, Literal

import pytorch_lightning as pl
import torch
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from torch import Tensor, nn
from torch.utils.data import DataLoader

from pgcc.errors import InputError
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import whole

log = logging.getLogger(__name__)


class Lesson(pl.LightningModule):
    """A network, its data and its loss.

    A batch is a pure function of seed, epoch and step, so the loader deals out only step
    numbers, and a resumed run sees what an undisturbed one would have.
    """

    steps: int  # in an epoch
    card: dict[str, Any]  # what the exported model says of itself
    example: dict[str, Tensor]  # inputs to export it with
    axes: dict[str, dict[int, str]]  # the axes that vary, of its inputs and then its outputs

    def __init__(self, network: nn.Module, seed: int, epochs: int, patience: int | None) -> None:
        super().__init__()
        self.network, self.seed, self.epochs, self.patience = network, seed, epochs, patience
        self.history: list[dict[str, float]] = []
        self.best: dict[str, Tensor] = {}
        self.checkpoint = Path()
        self._optimiser_state: dict[str, Any] | None = None
        self._losses: list[Tensor] = []

    def loss(self, epoch: int, step: int) -> Tensor:
        raise NotImplementedError

    def validation_loss(self) -> float:
        raise NotImplementedError

    @property
    def best_epoch(self) -> int:
        return min(
            range(len(self.history)), key=lambda epoch: self.history[epoch]["validation_loss"]
        )

    @property
    def finished(self) -> bool:
        stalled = (
            self.patience
            and self.history
            and len(self.history) - 1 - self.best_epoch >= self.patience
        )
        return bool(stalled) or len(self.history) >= self.epochs

    def resume(self, checkpoint: Path) -> None:
        self.checkpoint = checkpoint
        if checkpoint.exists():
            state = torch.load(checkpoint, map_location="cpu", weights_only=True)
            self.network.load_state_dict(state["network"])
            self.history, self.best, self._optimiser_state = (
                state["history"],
                state["best"],
                state["optimiser"],
            )
            log.info("resuming after epoch %d", len(self.history))

    def train_dataloader(self) -> DataLoader[int]:
        return DataLoader(range(self.steps), batch_size=None)  # type: ignore[arg-type]

    def on_train_start(self) -> None:
        if self._optimiser_state:
            self.trainer.optimizers[0].load_state_dict(self._optimiser_state)

    def training_step(self, step: int) -> Tensor:
        loss = self.loss(len(self.history), step)
        self._losses.append(loss.detach())
        return loss

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(seeding.number(self.seed, len(self.history), self.global_rank))

    def on_train_epoch_end(self) -> None:
        self.network.eval()
        with torch.no_grad():
            losses = {
                "train_loss": torch.stack(self._losses).mean().item(),
                "validation_loss": self.validation_loss(),
            }
        self.network.train()
        self._losses.clear()
        self.history.append(self.trainer.strategy.broadcast(losses))
        if not torch.tensor(list(self.history[-1].values())).isfinite().all():
            raise InputError(
                f"the loss is not finite in epoch {len(self.history)}; lower learning_rate"
            )
        if self.best_epoch == len(self.history) - 1:
            self.best = copy.deepcopy(self.network.state_dict())
        if self.trainer.is_global_zero:
            log.info(
                "epoch %d: training loss %.4f, validation loss %.4f",
                len(self.history),
                *losses.values(),
            )
            state = {
                "network": self.network.state_dict(),
                "optimiser": self.trainer.optimizers[0].state_dict(),
            }
            saved = io.BytesIO()  # torch would hide a full disk behind an error of its own
            torch.save(state | {"history": self.history, "best": self.best}, saved)
            with whole(self.checkpoint) as partial:
                partial.write_bytes(saved.getbuffer())
        self.trainer.should_stop = self.finished


def is_first_process() -> bool:
    return os.environ.get("LOCAL_RANK", "0") == "0"


def fastest_precision(accelerator: str) -> Literal["bf16-mixed", "32-true"]:
    if accelerator != "cpu" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return "bf16-mixed" if native else "32-true"


def fit(
    lesson: Lesson,
    checkpoint: Path,
    *,
    accelerator: str,
    devices: int,
    strategy: str,
    precision: Any,
    **options: Any,
) -> dict[str, Any] | None:
    """Train, leave the best epoch's weights in the network, and return the record of it.

    Of several processes, all but the first get None.
    """
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="pytorch_lightning")
    lesson.resume(checkpoint)
    precision = fastest_precision(accelerator) if precision == "auto" else precision
    try:
        trainer = pl.Trainer(
            accelerator=accelerator,
            devices=devices,
            strategy=strategy,
            precision=precision,
            max_epochs=len(lesson.history) if lesson.finished else lesson.epochs,
            deterministic="warn" if torch.cuda.is_available() else None,
            plugins=[LightningEnvironment()],
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            **options,
        )
    except (ValueError, MisconfigurationException) as error:
        raise InputError(f"trainer: {error}") from None
    # Lightning draws random numbers differently in what it takes for the first epoch.
    progress: Any = trainer.fit_loop.epoch_progress.current
    progress.processed = progress.completed = len(lesson.history)
    trainer.fit(lesson)
    if not trainer.is_global_zero:
        return None
    lesson.network.load_state_dict(lesson.best)
    lesson.network.cpu().eval()
    return {
        "accelerator": trainer.strategy.root_device.type,
        "devices": trainer.num_devices,
        "strategy": type(trainer.strategy).__name__,
        "precision": precision,
        "threads": torch.get_num_threads(),
        "parameters": sum(weights.numel() for weights in lesson.network.parameters()),
        "best_epoch": lesson.best_epoch + 1,
        "history": lesson.history,
    }
