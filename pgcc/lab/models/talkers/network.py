"""The talker network: learned weights on the cells' votes, then convolutions over time and round
the compass."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pgcc.evidence.votes import COLUMNS, SECTORS, WINDOWS
from pgcc.lab.models.evidence.network import with_input
from pgcc.multitalker.maps import CUES, FACTS, MAPS
from pgcc.multitalker.peaks import CHANNELS, OUTPUTS, WEDGES

# Stages of layers, each with its step in frames and in wedges. The frames add up to PAST, and to
# FUTURE, which lies ahead.
_BACKWARD = (((1, 1), (2, 1), (4, 2)), ((8, 1), (16, 2), (1, 1)))
_FORWARD = (((-1, 1), (-2, 1), (-4, 1), (-9, 1)),)
_HEADS, _WIDTH = 12, 32
_SCALES, _FIRST_GUESSES = (1.0, 4, 1), (-3, 0, 1.5)  # of the outputs


class _Counting(nn.Module):
    """Adds up the cells' votes in several ways, each with its own weights."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(CUES, _WIDTH)
        self.frequency = nn.Parameter(0.1 * torch.randn(COLUMNS, _WIDTH))
        self.condition = nn.Linear(FACTS, _WIDTH, bias=False)
        self.across = nn.Linear(3 * _WIDTH, _WIDTH)
        self.overview = nn.Linear(_WIDTH, _WIDTH, bias=False)
        self.weigh = nn.Linear(_WIDTH, WINDOWS * _HEADS)
        self.sharpen = nn.Linear(_WIDTH, WINDOWS)

    def forward(self, votes: Tensor, cues: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        """``(frames, heads, SECTORS)``, and ``(frames, width)`` about the frame as a whole."""
        x = functional.relu(self.embed(cues) + self.frequency + self.condition(facts)[:, None])
        padded = functional.pad(x, (0, 0, 1, 1))
        near = self.across(torch.cat([padded[:, :-2], x, padded[:, 2:]], dim=2))
        x = functional.relu(x + near + self.overview(x.mean(dim=1, keepdim=True)))
        weights = 4 * (self.weigh(x) - 2.5).sigmoid().reshape(-1, COLUMNS * WINDOWS, _HEADS)
        sharpness = (3 * self.sharpen(x).sigmoid() + 0.5).exp().reshape(-1, COLUMNS * WINDOWS, 1)
        counts = weights.transpose(1, 2) @ (votes * -sharpness).exp()
        return (counts + 0.3).log() - 1, x.mean(dim=1)


class _Layer(nn.Conv2d):
    """Adds to each wedge what it makes of its neighbours, in this frame and one that is ``frames``
    earlier. The neighbours at either end are used up."""

    def __init__(self, frames: int, wedges: int) -> None:
        super().__init__(CHANNELS, CHANNELS, (2, 3), dilation=(abs(frames), wedges))
        self.edges = (0, 0, max(frames, 0), max(-frames, 0))
        self.own_tap = (1, 1, int(frames > 0), int(frames < 0))

    def forward(self, x: Tensor) -> Tensor:
        weight = with_input(self.weight, self.own_tap)
        padded = functional.pad(x, self.edges)
        return functional.relu(functional.conv2d(padded, weight, self.bias, dilation=self.dilation))


class _Stage(nn.Module):
    """Tells each wedge what is loudest anywhere, closes the ring, and runs some layers."""

    def __init__(self, steps: tuple[tuple[int, int], ...]) -> None:
        super().__init__()
        self.reach = sum(wedges for _, wedges in steps)
        self.anywhere = nn.Conv2d(CHANNELS, CHANNELS, 1, bias=False)
        self.layers = nn.Sequential(*(_Layer(*step) for step in steps))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.anywhere(functional.max_pool2d(x, (1, WEDGES)))
        ring = torch.cat([x[..., -self.reach :], x, x[..., : self.reach]], dim=3)
        found: Tensor = self.layers(ring)
        return found


class TalkerNet(nn.Module):
    """`MapMaker`'s inputs for some frames, and what it made of the ``earlier`` ones, to a live and
    an offline ``(clips, frames, OUTPUTS, SECTORS)`` for them all; and what it made of them.

    Each sector has the log-odds of a talker near it, their azimuth less its own, and its log std.
    """

    learns_in_cpu_bf16 = True

    def __init__(self) -> None:
        super().__init__()
        self.counting = _Counting()
        self.embed = nn.Linear(2 * (MAPS + _HEADS), CHANNELS)
        self.condition = nn.Linear(FACTS + _WIDTH, CHANNELS, bias=False)
        self.past = nn.Sequential(*map(_Stage, _BACKWARD))
        self.future = nn.Sequential(*map(_Stage, _FORWARD))
        self.live, self.offline = (nn.Conv2d(CHANNELS, 2 * OUTPUTS, 1) for _ in range(2))
        self.register_buffer("scale", torch.tensor(_SCALES)[:, None], False)
        for read in (self.live, self.offline):
            nn.init.zeros_(read.weight)
            with torch.no_grad():
                read.bias.copy_(torch.tensor(_FIRST_GUESSES * 2))  # type: ignore[union-attr]

    def forward(
        self, maps: Tensor, votes: Tensor, cues: Tensor, facts: Tensor, earlier: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        maps, votes, cues, facts = (each.flatten(0, 1) for each in (maps, votes, cues, facts))
        counts, overview = self.counting(votes, cues, facts)
        by_sector = torch.cat([maps, counts], dim=1).transpose(1, 2)
        x = self.embed(by_sector.reshape(-1, WEDGES, self.embed.in_features))
        x = x + self.condition(torch.cat([facts, overview], dim=1))[:, None]
        frames = torch.cat(
            [earlier.to(x), x.reshape(earlier.shape[0], -1, WEDGES, CHANNELS)], dim=1
        )
        past = self.past(frames.permute(0, 3, 1, 2))
        future = self.future(past)
        with torch.autocast(x.device.type, enabled=False):  # bf16 has too few digits for an angle
            live, offline = self.live(past.float()), self.offline(future.float())
        return self._by_sector(live), self._by_sector(offline), frames

    def _by_sector(self, x: Tensor) -> Tensor:
        by_sector = x.permute(0, 2, 3, 1).reshape(x.shape[0], -1, SECTORS, OUTPUTS)
        return by_sector.transpose(2, 3) * self.get_buffer("scale")
