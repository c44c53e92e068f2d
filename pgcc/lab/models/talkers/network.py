"""The talker network: convolutions over time, and round the compass."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pgcc.multitalker.maps import CELLS, FACTS, MAPS

# Each layer's step in frames and in cells. The frames add up to PAST, and to FUTURE.
_BACKWARD = ((1, 1), (2, 1), (4, 3), (8, 1), (16, 2))
_FORWARD = ((1, 1), (2, 2), (4, 1), (8, 1))
_OFFSET_DEG = 4


class _Layer(nn.Module):
    """Joins each frame with one that is ``frames`` earlier, or if that is negative, later."""

    def __init__(self, channels: int, frames: int, cells: int, width: int) -> None:
        super().__init__()
        self.frames, self.reach = frames, cells * (width // 2)
        self.local = nn.Conv2d(channels, channels, (2, width), dilation=(abs(frames), cells))
        self.anywhere = nn.Conv2d(channels, channels, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        ring = torch.cat([x[..., -self.reach :], x, x[..., : self.reach]], dim=3)
        ring = functional.pad(ring, (0, 0, max(self.frames, 0), max(-self.frames, 0)))
        loudest = functional.max_pool2d(x, (1, CELLS))
        return x + functional.relu(self.local(ring) + self.anywhere(loudest))


class TalkerNet(nn.Module):
    """`MapMaker`'s maps and facts to a live and an offline ``(clips, frames, 3, CELLS)``.

    Each cell has the log-odds of a talker near it, their azimuth less the cell's, and its log std.
    """

    learns_in_cpu_bf16 = False

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.embed = nn.Conv2d(MAPS, channels, 1)
        self.condition = nn.Linear(FACTS, channels, bias=False)
        self.backward = nn.Sequential(*(_Layer(channels, t, c, 5) for t, c in _BACKWARD))
        self.forward_ = nn.Sequential(*(_Layer(channels, -t, c, 3) for t, c in _FORWARD))
        self.live, self.offline = (nn.Conv2d(channels, 3, 1) for _ in range(2))
        self.register_buffer("scale", torch.tensor([1.0, _OFFSET_DEG, 1])[:, None], False)
        for read in (self.live, self.offline):
            nn.init.zeros_(read.weight)
            with torch.no_grad():
                read.bias.copy_(torch.tensor([-3.0, 0, 1.5]))  # type: ignore[union-attr]

    def forward(self, maps: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        x = maps.transpose(1, 2)
        if self.training:  # torch trains faster with the channels last
            x = x.contiguous(memory_format=torch.channels_last)
        past = self.backward(self.embed(x) + self.condition(facts).transpose(1, 2)[..., None])
        live, offline = self.live(past), self.offline(self.forward_(past))
        return live.transpose(1, 2) * self.scale, offline.transpose(1, 2) * self.scale
