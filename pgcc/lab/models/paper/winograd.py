"""Unpadded 3 x 3 convolution in fewer multiplications (Lavin and Gray, CVPR 2016).

The paper's CNN has many channels on a tiny grid, where this trains about twice as fast as
torch's float32 CPU kernels. It is made of matrix products, so autograd does the backward pass.
"""

import math
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from pgcc._types import Array

_POINTS = (0, 1, -1, 2, -2, 0.5, -0.5)  # enough for tiles of six outputs; more would lose precision


def _axis(size: int) -> tuple[Array, Array, Array]:
    """One axis's transforms: input ``(points, tiles, size)``, kernel ``(points, 3)`` and
    output ``(points, tiles, size - 2)``."""
    tiles = math.ceil((size - 2) / (len(_POINTS) - 1))
    tile = math.ceil((size - 2) / tiles)

    def evaluate(terms: int) -> Array:  # a polynomial at the points, and at infinity
        return np.vstack(
            [np.vander(_POINTS[: tile + 1], terms, increasing=True), np.eye(terms)[-1]]
        )

    into = np.zeros((tile + 2, tiles, tiles * tile + 2))
    back = np.zeros((tile + 2, tiles, tiles * tile))
    for index in range(tiles):
        start = index * tile
        into[:, index, start : start + tile + 2] = np.linalg.inv(evaluate(tile + 2)).T
        back[:, index, start : start + tile] = evaluate(tile)
    return into[..., :size], evaluate(3), back[..., : size - 2]


@lru_cache
def _plan(height: int, width: int) -> list[Tensor]:
    (into_h, kernel_h, back_h), (into_w, kernel_w, back_w) = _axis(height), _axis(width)
    rows = np.eye(into_h.shape[1])

    def per_tile_row(transform: Array) -> Array:  # also puts the points ahead of the tiles
        spread = np.einsum("ij,ptw->pitjw", rows, transform)
        return np.asarray(spread.reshape(-1, len(rows) * transform.shape[-1]))

    matrices = (
        into_h.reshape(-1, height),
        per_tile_row(into_w),
        np.kron(kernel_h, kernel_w),
        per_tile_row(back_w).T,
        back_h.reshape(-1, height - 2).T,
    )
    return [torch.tensor(matrix.copy(), dtype=torch.float32) for matrix in matrices]


def convolve(x: Tensor, weight: Tensor) -> Tensor:
    """``conv2d`` without bias, on tensors laid out as ``(height, width, batch, channels)``."""
    height, width, batch, channels = x.shape
    into_h, into_w, kernel, back_w, back_h = _plan(height, width)
    kernels = (kernel @ weight.permute(2, 3, 0, 1).reshape(9, -1)).view(len(kernel), -1, channels)
    x = (into_h @ x.reshape(height, -1)).view(-1, into_w.shape[1], batch * channels)
    points = len(x)
    x = torch.bmm(into_w.expand(points, -1, -1), x).view(len(kernel), -1, channels)
    x = torch.bmm(x, kernels.mT)
    x = torch.bmm(back_w.expand(points, -1, -1), x.view(points, back_w.shape[1], -1))
    return (back_h @ x.view(back_h.shape[1], -1)).view(height - 2, width - 2, batch, -1)
