"""The paper's CNN (its section 4)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pgcc.lab.models.paper import winograd

FILTERS = (32, 64, 128, 256, 512)


class Network(nn.Module):
    """Feature matrices ``(batch, rows, lags)`` to the delay in samples, ``(batch,)``.

    Convolutions are unpadded, except along an axis that is too short for the kernel.
    """

    def __init__(self, rows: int, lags: int) -> None:
        super().__init__()
        shape, channels = [rows, lags], 1
        self.blocks: list[tuple[nn.Conv2d, nn.BatchNorm2d]] = []
        for filters in FILTERS:
            # On an axis of length 1 the outer taps would only ever meet padding.
            kernel_h, kernel_w = (1 if size == 1 else 3 for size in shape)
            pad_h, pad_w = (int(size == 2) for size in shape)
            # No bias: the batch normalisation that follows would cancel it.
            conv = nn.Conv2d(channels, filters, (kernel_h, kernel_w), 1, (pad_h, pad_w), bias=False)
            self.blocks.append((conv, nn.BatchNorm2d(filters)))
            shape, channels = [size - 2 if size > 2 else size for size in shape], filters
        self.convolutions = nn.Sequential(
            *(layer for block in self.blocks for layer in (*block, nn.ReLU(inplace=True)))
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.head = nn.Sequential(
            nn.Linear(channels * shape[0] * shape[1], 512),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(512, 512),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(512, 1),
        )
        self.unpadded = min(rows, lags) > 2 * len(FILTERS)

    def forward(self, matrix: Tensor) -> Tensor:
        if (
            self.training
            and self.unpadded
            and matrix.is_cpu
            and not torch.is_autocast_enabled("cpu")
        ):
            maps = self._winograd_maps(matrix)
        else:
            maps = self.convolutions(matrix[:, None]).permute(0, 2, 3, 1)
        delay: Tensor = self.head(maps.flatten(1))
        return delay[:, 0]

    def _winograd_maps(self, matrix: Tensor) -> Tensor:
        """What `convolutions` computes in training, as ``(batch, height, width, channels)``."""
        x = matrix.permute(1, 2, 0)[..., None]
        for conv, norm in self.blocks:
            x = winograd.convolve(x, conv.weight)
            flat = norm(x.view(1, -1, 1, x.shape[-1]).permute(0, 3, 1, 2))
            x = functional.relu(flat, inplace=True).permute(0, 2, 3, 1).view(x.shape)
        return x.permute(2, 0, 1, 3)
