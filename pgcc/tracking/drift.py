"""Moving a belief along its grid, by a short kernel for each gait.

The grid is cut into blocks, so that the work is one small matrix product a gait.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pgcc._types import Array

_BLOCK = 20  # points


class Drift:
    """Along the grid's last axis, and between its ``layers`` by that symmetric matrix.

    What drifts past an end is lost, unless the axis is ``circular``.
    """

    def __init__(
        self,
        kernels: list[Array],
        points: int,
        *,
        circular: bool = False,
        layers: Array | None = None,
    ) -> None:
        self._points, self._circular, self._layers = points, circular, layers
        self._reach = reach = max(map(len, kernels)) // 2
        padded = np.stack([np.pad(each, reach - len(each) // 2) for each in kernels])
        shifts = [np.eye(_BLOCK + 2 * reach, _BLOCK, -step) for step in range(2 * reach + 1)]
        # (gaits, _BLOCK + 2 reach, _BLOCK): from a block and the points on either side of it.
        self._forward, self._backward = (
            np.tensordot(each, shifts, 1).astype(np.float32) for each in (padded[:, ::-1], padded)
        )

    def mover(self, *, backward: bool = False) -> Callable[[Array], Array]:
        """Takes ``(gaits, size of the grid)`` one frame on, or by the transpose one frame back.
        It runs for every frame, so it keeps its arrays: each result overwrites the last."""
        bands, layers = self._backward if backward else self._forward, self._layers
        points, reach, blocks = self._points, self._reach, -(-self._points // _BLOCK)
        gaits, rows = len(bands), 1 if layers is None else len(layers)
        padded = np.zeros((gaits, rows, blocks * _BLOCK + 2 * reach), np.float32)
        before, own, after, _ = np.split(padded, np.cumsum([reach, points, reach]), axis=2)
        overlapping = sliding_window_view(padded, _BLOCK + 2 * reach, axis=2)[:, :, ::_BLOCK]
        apart = np.empty(overlapping.shape, np.float32)
        moved = np.empty((gaits, rows * blocks, _BLOCK), np.float32)
        by_block = apart.reshape(gaits, rows * blocks, -1)
        by_row = moved.reshape(gaits, rows, -1)[..., :points]

        def move(belief: Array) -> Array:
            own[:] = belief.reshape(own.shape)
            if self._circular:
                before[:], after[:] = own[..., -reach:], own[..., :reach]
            apart[:] = overlapping
            np.matmul(by_block, bands, out=moved)
            return by_row[:, 0] if layers is None else (layers @ by_row).reshape(gaits, -1)

        return move
