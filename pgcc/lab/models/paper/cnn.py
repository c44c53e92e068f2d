"""The paper's CNN (its section 4)."""

import torch
from torch import Tensor, nn

FILTERS = (32, 64, 128, 256, 512)


class Network(nn.Module):
    """Feature matrices ``(batch, rows, lags)`` to the delay in samples, ``(batch,)``.

    Convolutions are unpadded, except along an axis that is too short for the kernel.
    """

    learns_in_cpu_bf16 = True  # as well as in float32, so `precision: auto` may pick it

    def __init__(self, rows: int, lags: int) -> None:
        super().__init__()
        shape, channels = [rows, lags], 1
        layers: list[nn.Module] = []
        for filters in FILTERS:
            # On an axis of length 1 the outer taps would only ever meet padding.
            kernel_h, kernel_w = (1 if size == 1 else 3 for size in shape)
            pad_h, pad_w = (int(size == 2) for size in shape)
            # No bias: the batch normalisation that follows would cancel it.
            conv = nn.Conv2d(channels, filters, (kernel_h, kernel_w), 1, (pad_h, pad_w), bias=False)
            layers += [conv, nn.BatchNorm2d(filters), nn.ReLU(inplace=True)]
            shape, channels = [size - 2 if size > 2 else size for size in shape], filters
        self.convolutions = nn.Sequential(*layers)
        # A CPU trains much faster with the channels last.
        self.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.head = nn.Sequential(
            nn.Linear(channels * shape[0] * shape[1], 512),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(512, 512),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(512, 1),
        )

    def forward(self, matrix: Tensor) -> Tensor:
        maps = self.convolutions(matrix[:, None]).permute(0, 2, 3, 1)
        delay: Tensor = self.head(maps.flatten(1))
        return delay[:, 0]
