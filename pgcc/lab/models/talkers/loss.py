"""The talker network's loss."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from pgcc.multitalker.peaks import CELL_AZIMUTH_DEG

_BUMP_DEG = 5
_PLACING_WEIGHT = 0.25
_LEAST_STD_DEG = 0.3


def talker_loss(outputs: tuple[Tensor, Tensor], azimuth_deg: Tensor) -> Tensor:
    """``azimuth_deg`` is ``(clips, frames, talkers)``, and NaN where one is silent."""
    cells = torch.as_tensor(CELL_AZIMUTH_DEG, dtype=torch.float32, device=azimuth_deg.device)
    offsets = ((azimuth_deg[..., None] - cells + 180) % 360 - 180).nan_to_num(180)
    nearest = offsets.gather(2, offsets.abs().argmin(dim=2, keepdim=True))[:, :, 0]
    bump = torch.exp(-0.5 * (nearest / _BUMP_DEG).clamp(-8, 8).square())

    def one(output: Tensor) -> Tensor:
        log_odds, offset_deg, log_std = output.float().unbind(2)
        finding = functional.binary_cross_entropy_with_logits(log_odds, bump, reduction="none")
        log_std = log_std.clamp(min=math.log(_LEAST_STD_DEG))
        # Laplace's distribution, whose mean error is its std over the root of two.
        placing = math.sqrt(2) * (offset_deg - nearest).abs() * torch.exp(-log_std) + log_std
        return (finding + _PLACING_WEIGHT * bump * placing).sum(dim=2).mean()

    return (one(outputs[0]) + one(outputs[1])) / 2
