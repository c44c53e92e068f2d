"""The talker network's loss."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from pgcc.multitalker.peaks import SECTOR_AZIMUTH_DEG

_BUMP_DEG = 5
_AZIMUTH_WEIGHT = 0.2
_LEAST_STD_DEG = 0.3


def _placing(error_deg: Tensor, log_std: Tensor) -> Tensor:
    """By Laplace's distribution, whose mean error is its std over the root of two."""
    log_std = log_std.clamp(min=math.log(_LEAST_STD_DEG))
    return math.sqrt(2) * error_deg.abs() * torch.exp(-log_std) + log_std


def talker_loss(outputs: tuple[Tensor, ...], azimuth_deg: Tensor) -> Tensor:
    """``azimuth_deg`` is ``(clips, frames, talkers)``, and NaN while a talker is silent."""
    sectors = torch.as_tensor(SECTOR_AZIMUTH_DEG, dtype=torch.float32, device=azimuth_deg.device)
    offsets = ((azimuth_deg[..., None] - sectors + 180) % 360 - 180).nan_to_num(180)
    nearest = offsets.gather(2, offsets.abs().argmin(dim=2, keepdim=True))[:, :, 0]
    bump = torch.exp(-0.5 * (nearest / _BUMP_DEG).clamp(-8, 8).square())

    def one(output: Tensor) -> Tensor:
        log_odds, offset_deg, log_std = output.float().unbind(2)
        finding = functional.binary_cross_entropy_with_logits(log_odds, bump, reduction="none")
        around = _AZIMUTH_WEIGHT * _placing(offset_deg - nearest, log_std)
        return (finding + bump * around).sum(dim=2).mean()

    live, offline, _ = outputs
    return (one(live) + one(offline)) / 2
