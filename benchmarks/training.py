"""Training. This needs the features that `dvc repro` writes."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.timing import fastest, row
from pgcc.lab.models.paper.cnn import Network
from pgcc.lab.models.paper.data import Frames
from pgcc.lab.models.paper.task import RegressionSettings, regression_task
from pgcc.lab.training.checkpoints import Checkpoints
from pgcc.lab.training.fit import fit
from pgcc.lab.training.hardware import resolved
from stages.common import paths
from stages.train.settings import TrainSettings


class _Plain(pl.LightningModule):
    """The paper's CNN with torch's defaults: channels first, float32 and unfused Adam."""

    def __init__(self, rows: int, lags: int) -> None:
        super().__init__()
        ours = Network(rows, lags)
        self.layers = nn.Sequential(ours.convolutions, nn.Flatten(), ours.head)
        self.layers.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]

    def training_step(self, batch: list[Tensor]) -> Tensor:
        return nn.functional.mse_loss(self.layers(batch[0][:, None])[:, 0], batch[1])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters())


def _plain_epoch(frames: Frames, batch_size: int) -> None:
    trainer = pl.Trainer(
        max_epochs=1,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    loader = DataLoader(TensorDataset(frames.matrices, frames.lags), batch_size, shuffle=True)
    trainer.fit(_Plain(*frames.matrices.shape[1:]), loader)


def epoch() -> Iterator[str]:
    """Ours also validates and writes its checkpoints; the baseline only trains."""
    settings = TrainSettings.load()
    one_epoch = RegressionSettings(epochs=1, patience=None, **settings.train.model_dump())
    for name, network in settings.networks.items():
        features = paths.features(network.features)
        task = regression_task(network.code, features, one_epoch, seed=0)
        hardware = resolved(settings.trainer, task.module.network)
        frames = Frames.read(features, "train")
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = fastest(
                partial(fit, task, hardware, Checkpoints(Path(folder), task, hardware)),
                partial(_plain_epoch, frames, one_epoch.batch_size),
                repeats=1,
            )
        work = f"An epoch of `{name}`, {len(frames)} frames, {hardware.precision}"
        yield row(work, ours, "plain float32 Lightning", theirs, "s")
