"""Moving a belief along its grid, by a short kernel for each gait.

The grid is cut into blocks, so that the work is a few small matrix products.
"""

from typing import Protocol

import numpy as np

from pgcc._types import Array

_BLOCK = 30  # points


class Drift(Protocol):
    """Takes ``(gaits, *grid)`` one frame on, or by the transpose one frame back."""

    def forward(self, belief: Array) -> Array: ...

    def backward(self, future: Array) -> Array: ...


def _bands(kernels: list[Array], block: int) -> tuple[Array, Array, int]:
    """Forward and backward ``(gaits, block + 2 reach, block)``, which take a block and the points
    on either side of it to that block; and the reach."""
    reach = max(map(len, kernels)) // 2
    padded = np.stack([np.pad(each, reach - len(each) // 2) for each in kernels])
    shifts = np.stack([np.eye(block + 2 * reach, block, -step) for step in range(2 * reach + 1)])
    forward, backward = (np.tensordot(each, shifts, 1) for each in (padded[:, ::-1], padded))
    return forward.astype(np.float32), backward.astype(np.float32), reach


class LineDrift:
    """Along one axis. What drifts past an end is lost, unless the axis is ``circular``."""

    def __init__(self, kernels: list[Array], points: int, *, circular: bool = False) -> None:
        self._forward, self._backward, reach = _bands(kernels, _BLOCK)
        around = np.add.outer(np.arange(0, points, _BLOCK), np.arange(-reach, _BLOCK + reach))
        self._around = np.where(circular | (around // points == 0), around % points, points)
        self._outside = np.zeros((len(kernels), 1), np.float32)

    def forward(self, belief: Array) -> Array:
        return self._moved(belief, self._forward)

    def backward(self, future: Array) -> Array:
        return self._moved(future, self._backward)

    def _moved(self, rows: Array, bands: Array) -> Array:
        blocks = np.concatenate((rows, self._outside), axis=1).take(self._around, axis=1)
        moved: Array = blocks @ bands
        return moved.reshape(len(rows), -1)[:, : rows.shape[1]]


class RingDrift:
    """Round the azimuths, and between layers by a symmetric matrix."""

    def __init__(self, kernels: list[Array], azimuths: int, layers: Array) -> None:
        self._block, self._layers = int(np.gcd(azimuths, _BLOCK)), layers
        forward, backward, self._reach = _bands(kernels, self._block)
        self._forward, self._backward = forward[:, None], backward[:, None]

    def forward(self, belief: Array) -> Array:
        return self._moved(belief, self._forward)

    def backward(self, future: Array) -> Array:
        return self._moved(future, self._backward)

    def _moved(self, rings: Array, bands: Array) -> Array:
        (gaits, layers, azimuths), reach, block = rings.shape, self._reach, self._block
        padded = np.concatenate((rings[..., -reach:], rings, rings[..., :reach]), axis=2)
        by_gait, by_layer, by_point = padded.strides
        blocks: Array = np.ndarray(  # they overlap; `as_strided` would take as long as the product
            (gaits, azimuths // block, layers, block + 2 * reach),
            padded.dtype,
            padded,
            strides=(by_gait, block * by_point, by_layer, by_point),
        )
        moved = np.empty_like(rings)
        np.matmul(blocks, bands, out=moved.reshape(gaits, layers, -1, block).swapaxes(1, 2))
        return np.asarray(self._layers @ moved)
