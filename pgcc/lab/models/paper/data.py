"""Batches of the paper's feature matrices, with the true delay in samples."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from pgcc._types import Array
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.training.data import Batch


@dataclass(frozen=True)
class Frames:
    """One split of a features file, in memory."""

    matrices: Tensor  # (frames, rows, lags)
    lags: Tensor  # (frames,)

    @classmethod
    def read(cls, path: Path, split: str) -> Self:
        with open_hdf5(path, "features") as file:
            lags = file[split]["tdoa_s"][()] * file.attrs["sample_rate"]
            return cls(torch.from_numpy(file[split]["matrix"][()]), torch.from_numpy(lags).float())

    def __len__(self) -> int:
        return len(self.lags)

    def batch(self, rows: Array | slice) -> Batch:
        return Batch({"matrix": self.matrices[rows]}, self.lags[rows])


class TrainingBatches:
    """Shuffled anew in each epoch. Frames that fill no batch sit that epoch out."""

    def __init__(self, frames: Frames, batch_size: int, seed: int) -> None:
        self._frames, self._size, self._seed = frames, min(batch_size, len(frames)), seed

    def __len__(self) -> int:
        return len(self._frames) // self._size

    def __getitem__(self, index: tuple[int, int]) -> Batch:
        epoch, step = index
        order = seeding.generator(self._seed, "order", epoch).permutation(len(self._frames))
        return self._frames.batch(order[step * self._size : (step + 1) * self._size])


class ValidationBatches:
    def __init__(self, frames: Frames, batch_size: int) -> None:
        self._frames, self._size = frames, batch_size

    def __len__(self) -> int:
        return math.ceil(len(self._frames) / self._size)

    def __getitem__(self, index: int) -> Batch:
        return self._frames.batch(slice(index * self._size, (index + 1) * self._size))
