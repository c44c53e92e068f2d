"""Our network's loss: how well its scores place the talker, and whether it hears speech."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pgcc._types import Array
from pgcc.features.cells import scored_lags
from pgcc.geometry.pair import Pair, interpolator, lag_prior

_SQUARED_ERROR_WEIGHT = 6  # against the cross-entropy, which minds a near miss as much as a far one
_INCREMENT_WEIGHT = 0.4  # against the loss of frames alone
_LOWEST_LOG_PROBABILITY = -40  # lower ones end in denormal numbers, which are slow on a CPU


class Targets(NamedTuple):
    """The truth about clips that share a spacing.

    Delays are given as sines, a share of the pair's largest delay, so that every spacing weighs
    the same.
    """

    sine: Tensor  # (clips,)
    speech: Tensor  # (clips x frames,): 1, 0, or NaN where it is too faint to call
    grid: Tensor  # (points,): even steps from -1 to 1
    log_prior: Tensor  # (points,)
    onto_grid: Tensor  # (lags, points): interpolates the network's scores

    @classmethod
    def of(cls, pair: Pair, tdoa_s: Array, speech: Array) -> Self:
        def tensor(values: Array) -> Tensor:
            return torch.as_tensor(values, dtype=torch.float32)

        grid = pair.grid()
        return cls(
            # A room's real spacing is a little off the stated one, so a delay may pass the limit.
            sine=tensor(tdoa_s * pair.sample_rate / pair.max_lag).clamp(-1, 1),
            speech=tensor(speech),
            grid=tensor(grid / pair.max_lag),
            log_prior=tensor(np.log(lag_prior(grid))),
            onto_grid=tensor(interpolator(scored_lags(pair), grid)),
        )


def evidence_loss(outputs: tuple[Tensor, Tensor, Tensor], targets: Targets) -> Tensor:
    """``outputs`` are those of `EvidenceNet`, for the clips' frames in order.

    The tracker adds increments up, in both directions of time, so their running sums are scored.
    """
    alone, increment, speech = (output.float() for output in outputs)
    by_clip = (len(targets.sine), -1, alone.shape[-1])
    increment = increment.reshape(by_clip)
    forward = delay_loss(increment.cumsum(1), targets)
    backward = delay_loss(increment.flip(1).cumsum(1), targets)
    return (
        delay_loss(alone.reshape(by_clip), targets)
        + _INCREMENT_WEIGHT * (forward + backward) / 2
        + speech_loss(speech, targets.speech)
    )


def delay_loss(log_likelihood: Tensor, targets: Targets) -> Tensor:
    """The posterior's cross-entropy and its mean's squared error, for ``(clips, frames, lags)``."""
    log_posterior = (log_likelihood @ targets.onto_grid + targets.log_prior).log_softmax(-1)
    truth, step = targets.sine[:, None], targets.grid[1] - targets.grid[0]
    # Shared between the two nearest points, so that its mean is the exact delay.
    label = (1 - (targets.grid - truth[..., None]).abs() / step).relu()
    cross_entropy = -(label * log_posterior).sum(-1)
    mean = log_posterior.clamp(min=_LOWEST_LOG_PROBABILITY).exp() @ targets.grid
    return (cross_entropy + _SQUARED_ERROR_WEIGHT * (mean - truth).square()).mean()


def speech_loss(log_odds: Tensor, labels: Tensor) -> Tensor:
    """Binary cross-entropy. A frame whose label is NaN costs nothing."""
    return functional.binary_cross_entropy_with_logits(
        log_odds, labels.nan_to_num(), weight=labels.isfinite().float()
    )
