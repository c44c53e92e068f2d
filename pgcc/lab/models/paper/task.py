"""Regressing the delay from the paper's feature matrix: mean squared error, and Adam."""

import runpy
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from pgcc.errors import InputError
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.models.paper.data import Frames, TrainingBatches, ValidationBatches
from pgcc.lab.training.data import DataModule
from pgcc.lab.training.module import Optimisation, SupervisedModule, seeded_network
from pgcc.lab.training.task import Signature, Task
from pgcc.models.card import ModelCard

_EXAMPLE_FRAMES = 16


@dataclass(frozen=True, kw_only=True)
class RegressionSettings:
    epochs: int
    patience: int | None
    learning_rate: float
    adam_betas: tuple[float, float]
    batch_size: int


def regression_task(code: Path, features: Path, settings: RegressionSettings, seed: int) -> Task:
    """``code`` is a Python file that defines ``Network(rows, lags)``."""
    training, validation = Frames.read(features, "train"), Frames.read(features, "validation")
    _, rows, lags = training.matrices.shape
    network = seeded_network(partial(_network_class(code), rows, lags), seed)
    adam = partial(
        torch.optim.Adam, lr=settings.learning_rate, betas=settings.adam_betas, fused=True
    )
    return Task(
        module=SupervisedModule(network, mean_squared_error, Optimisation(adam), seed),
        data=DataModule(
            TrainingBatches(training, settings.batch_size, seed),
            ValidationBatches(validation, settings.batch_size),
        ),
        epochs=settings.epochs,
        patience=settings.patience,
        card=_card(features, asdict(settings) | {"seed": seed}),
        signature=Signature(
            example=validation.batch(slice(_EXAMPLE_FRAMES)).inputs,
            input_axes={"matrix": {0: "frames"}},
            output_axes={"lag": {0: "frames"}},
        ),
        sources=(features, code, Path(__file__).parent),
    )


def mean_squared_error(found: Tensor, lags: Tensor) -> Tensor:
    """In samples squared."""
    if found.shape != lags.shape:  # (batch, 1) would broadcast, and learn only the mean delay
        raise InputError(
            f"Network must return one delay a frame, of shape {tuple(lags.shape)}; "
            f"it returned {tuple(found.shape)}"
        )
    return (found.float() - lags).square().mean()


def _network_class(code: Path) -> Callable[[int, int], nn.Module]:
    build: Callable[[int, int], nn.Module] | None = runpy.run_path(str(code)).get("Network")
    if build is None:
        raise InputError(f"{code} defines no Network(rows, lags)")
    return build


def _card(features: Path, training: dict[str, Any]) -> ModelCard:
    with open_hdf5(features, "features") as file:
        described = file.attrs
        spacing_m = float(described["spacing_m"])
        return ModelCard(
            kind="matrix",
            sample_rate=int(described["sample_rate"]),
            frame_length=int(described["frame_length"]),
            spacing_range_m=(spacing_m, spacing_m),
            corpus=described["corpus"],
            speakers=tuple(file["speakers"].asstr()),
            betas=tuple(described["betas"].tolist()),
            lags=tuple(described["lags"].tolist()),
            scaled=bool(described["scaled"]),
            training=training,
        )
