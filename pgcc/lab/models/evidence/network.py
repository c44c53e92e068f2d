"""Our network: learned weights on a frame's cells, steered onto lags, then read along the lags."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pgcc.features.cells import BANDS, COLUMNS, CUES, LONG_BINS, SHORT, SHORT_BINS, WINDOWS

SHORT_HEADS, LONG_HEADS = 3, 2  # separate weightings, each steered in every band
STEERED = BANDS * (SHORT_HEADS + LONG_HEADS)
DILATIONS = (1, 2, 4)
CONTEXT = 64


def with_input(weight: Tensor, margins: tuple[int, ...] = (1, 1)) -> Tensor:
    """A kernel that also passes its input on, so that onnxruntime needs no separate sum.
    ``margins`` are the counts of taps on each side of the input's own."""
    same = torch.eye(len(weight), device=weight.device)[:, :, None, None]
    return weight + functional.pad(same, margins)


class ResidualConv(nn.Conv2d):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__(channels, channels, (1, 3), padding=(0, dilation), dilation=(1, dilation))

    def forward(self, x: Tensor) -> Tensor:
        weight = with_input(self.weight)
        return functional.conv2d(x, weight, self.bias, 1, self.padding, self.dilation)


class MirroredConv(nn.Conv2d):
    """A convolution along the lags whose second half of channels mirrors the first.

    Swapping the microphones then reverses the output exactly, so the answer is negated. A
    ``residual`` one takes channels that are paired like its own, and adds them to its output.
    """

    def __init__(self, inputs: int, outputs: int, dilation: int, *, residual: bool) -> None:
        super().__init__(
            inputs, outputs // 2, (1, 3), padding=(0, dilation), dilation=(1, dilation)
        )
        self.shift = inputs // 2 if residual else 0

    def forward(self, x: Tensor) -> Tensor:
        assert self.bias is not None
        swapped = torch.cat([self.weight[:, self.shift :], self.weight[:, : self.shift]], dim=1)
        weight, bias = torch.cat([self.weight, swapped.flip(-1)]), torch.cat([self.bias] * 2)
        weight = with_input(weight) if self.shift else weight
        return functional.conv2d(x, weight, bias, 1, self.padding, self.dilation)


def _by_frequency(weights: Tensor, bins: int) -> Tensor:
    """``(..., bins, COLUMNS)`` to the order of the phases, and twice: for a cosine and a sine."""
    once = weights.reshape(-1, bins, 1, COLUMNS)
    return torch.cat([once, once], dim=2).flatten(1, 2).transpose(1, 2)


def _steer(weighted: Tensor, steering: Tensor, heads: int, bins: int) -> Tensor:
    """Spectra ``(..., heads, bins x COLUMNS x 2)`` to ``(rows, heads x BANDS, lags)``."""
    steered = weighted.reshape(-1, BANDS, 2 * bins * COLUMNS // BANDS).transpose(0, 1) @ steering
    return steered.transpose(0, 1).reshape(-1, heads * BANDS, steering.shape[-1])


class EvidenceNet(nn.Module):
    """The inputs of `pgcc.features.cells` to three outputs for each frame.

    ``alone`` is the log-likelihood over lags given this frame and no other. ``increment`` is
    what the frame adds to its neighbours, which share its echoes and so its mistakes.
    ``speech`` is the log-odds that someone is talking.

    Several pairs of an array can share a frame's ``cues``, and so the cells' weights. Their
    ``short``, ``long`` and ``places`` then follow one another, as do their outputs.
    """

    # Dilated, channels-last convolutions like these have failed to learn in bf16 on a CPU, for a
    # cause that is unknown. So `precision: auto` keeps this network in float32.
    learns_in_cpu_bf16 = False

    def __init__(self, channels: int, lag_channels: int) -> None:
        """The widths of the layers that weigh the cells, and of those that read along the lags.
        The latter run for each pair and lag, so they set the cost of arrays and wide pairs."""
        super().__init__()
        self.channels, self.lag_channels = channels, lag_channels
        self.embed = nn.Conv2d(CUES, channels, 1)
        self.frequency = nn.Parameter(0.1 * torch.randn(channels, COLUMNS))
        self.column = nn.Linear(3, channels, bias=False)
        self.across = nn.ModuleList(ResidualConv(channels, step) for step in (1, 3))
        self.overview = nn.Sequential(
            nn.Linear(channels * BANDS, CONTEXT), nn.ReLU(), nn.Linear(CONTEXT, channels * BANDS)
        )
        columns_of = torch.eye(BANDS).repeat_interleave(COLUMNS // BANDS, dim=1)  # each band
        self.register_buffer("columns_of", columns_of, persistent=False)
        self.weigh = nn.Conv2d(channels, SHORT_HEADS * SHORT + LONG_HEADS * LONG_BINS, 1)
        self.summarise = nn.Linear(channels * BANDS, CONTEXT)

        half = lag_channels // 2
        self.enter = MirroredConv(STEERED, lag_channels, 1, residual=False)
        self.place = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, half))
        self.condition = nn.Linear(CONTEXT, half)
        self.along = nn.ModuleList(
            MirroredConv(lag_channels, lag_channels, step, residual=True) for step in DILATIONS
        )
        self.compare = nn.Linear(CONTEXT + half, CONTEXT)
        self.recondition = nn.Linear(CONTEXT, half)
        self.read = nn.Parameter(0.05 * torch.randn(2, half))
        self.direct = nn.Parameter(torch.full((2, STEERED), 0.1))
        self.speech = nn.Sequential(nn.Linear(CONTEXT, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(
        self,
        cues: Tensor,
        short: Tensor,
        long: Tensor,
        short_steering: Tensor,
        long_steering: Tensor,
        columns: Tensor,
        places: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        weights, context = self.weighed(cues, columns)
        of_short, of_long = torch.split(weights, [SHORT_HEADS * SHORT, LONG_HEADS * LONG_BINS], 1)
        frames, window = cues.shape[0], (WINDOWS, 2 * SHORT_BINS * COLUMNS)
        whole = 2 * LONG_BINS * COLUMNS
        of_short = _by_frequency(of_short, SHORT_BINS).reshape(-1, SHORT_HEADS, *window)
        of_long = _by_frequency(of_long, LONG_BINS).reshape(-1, LONG_HEADS, whole)
        short = (of_short * short.view(-1, frames, 1, *window)).sum(3)
        long = of_long * long.view(-1, frames, 1, whole)
        steered = [
            _steer(short, short_steering, SHORT_HEADS, SHORT_BINS),
            _steer(long, long_steering, LONG_HEADS, LONG_BINS),
        ]
        return self.scored(0.2 * torch.cat(steered, dim=1), context, places)

    def weighed(self, cues: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
        """Each head's weight on each cell, and a summary of the frame."""

        def by_band(x: Tensor) -> Tensor:
            return functional.avg_pool2d(x, (1, COLUMNS // BANDS)).flatten(1)

        x = self.embed(self._laid_out(cues[:, :, None]))
        x = functional.relu(x + (self.frequency + self.column(columns.T).T)[:, None])
        near, far = self.across
        x = functional.relu(near(x))
        # What the whole spectrum tells each band: when a sound began, and if it is a voice.
        overview = self.overview(by_band(x)).view(-1, self.channels, 1, BANDS)
        x = functional.relu(far(x) + self._laid_out(overview @ self.get_buffer("columns_of")))
        return self.weigh(x).contiguous().sigmoid(), functional.relu(self.summarise(by_band(x)))

    def scored(
        self, steered: Tensor, context: Tensor, places: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        def both(half: Tensor) -> Tensor:
            return torch.cat([half, half], dim=1)[:, :, None, None]

        place = self.place(places).view(-1, steered.shape[-1], self.lag_channels // 2)
        place = place.transpose(1, 2)
        place = torch.cat([place, place.flip(-1)], dim=1)[:, None, :, None]
        known = (place + both(self.condition(context))).flatten(0, 1)
        y = functional.relu(self.enter(self._laid_out(steered[:, :, None])) + self._laid_out(known))
        context = context.repeat(place.shape[0], 1)
        first, *rest = self.along
        y = functional.relu(first(y))
        peaks = torch.maximum(*y.amax(dim=(2, 3)).chunk(2, dim=1))
        context = functional.relu(self.compare(torch.cat([context, peaks], dim=1)))
        y = y + both(self.recondition(context))
        for conv in rest:
            y = functional.relu(conv(y))
        scores = torch.cat([self.read] * 2, dim=1) @ y.flatten(2) + self.direct @ steered
        return scores[:, 0], scores[:, 1], self.speech(context)[:, 0]

    def _laid_out(self, x: Tensor) -> Tensor:
        """torch trains faster with the channels last."""
        return x.contiguous(memory_format=torch.channels_last) if self.training else x
