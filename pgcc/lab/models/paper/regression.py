"""Teaching a network to regress the delay from the paper's feature matrix."""

import runpy
from pathlib import Path

import torch
from torch import Tensor

from pgcc.errors import InputError
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.training.loop import Lesson


class Regression(Lesson):
    """Mean squared error in samples, and Adam. ``code`` is a file with ``Network(rows, lags)``."""

    def __init__(
        self,
        code: Path,
        features: Path,
        *,
        seed: int,
        epochs: int,
        patience: int | None,
        learning_rate: float,
        adam_betas: tuple[float, float],
        batch_size: int,
    ) -> None:
        with open_hdf5(features, "features") as file:
            described = dict(file.attrs)
            speakers = list(file["speakers"].asstr())
            data = {
                split: (
                    torch.from_numpy(file[split]["matrix"][()]),
                    torch.from_numpy(file[split]["tdoa_s"][()] * described["sample_rate"]).float(),
                )
                for split in ("train", "validation")
            }
        if not (build := runpy.run_path(str(code)).get("Network")):
            raise InputError(f"{code} defines no Network(rows, lags)")
        torch.manual_seed(seeding.number(seed, "weights"))
        super().__init__(build(*data["train"][0].shape[1:]), seed, epochs, patience)
        self.data, self.learning_rate, self.adam_betas = data, learning_rate, adam_betas
        self.batch_size = min(batch_size, len(data["train"][0]))
        self.steps = len(data["train"][0]) // self.batch_size
        self.card = {
            "kind": "matrix",
            "sample_rate": int(described["sample_rate"]),
            "frame_length": int(described["frame_length"]),
            "spacing_range_m": [float(described["spacing_m"])] * 2,
            "betas": described["betas"].tolist(),
            "lags": described["lags"].tolist(),
            "scaled": bool(described["scaled"]),
            "corpus": described["corpus"],
            "speakers": speakers,
        }
        self.example = {"matrix": data["validation"][0][:16]}
        self.axes = {"matrix": {0: "frames"}, "lag": {0: "frames"}}

    def _squared_errors(self, matrices: Tensor, lags: Tensor) -> Tensor:
        errors: Tensor = self.network(matrices.to(self.device)).float() - lags.to(self.device)
        return errors.square()

    def loss(self, epoch: int, step: int) -> Tensor:
        matrices, lags = self.data["train"]
        order = seeding.generator(self.seed, "order", epoch).permutation(len(lags))
        batch = order[step * self.batch_size :][: self.batch_size]
        return self._squared_errors(matrices[batch], lags[batch]).mean()

    def validation_loss(self) -> float:
        batches = zip(
            *(torch.split(column, self.batch_size) for column in self.data["validation"]),
            strict=True,
        )
        return torch.cat([self._squared_errors(*batch) for batch in batches]).mean().item()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), self.learning_rate, self.adam_betas, fused=True)
