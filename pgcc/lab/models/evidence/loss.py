"""Our network's loss: how well its scores place the talker, and whether it hears speech."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pgcc._types import Array
from pgcc.geometry.pair import Pair, interpolator, lag_prior
from pgcc.lab.augmentation.mixing import Clips

_SQUARED_ERROR_WEIGHT = 6  # against the cross-entropy, which minds a near miss as much as a far one
_TEMPER = 0.8  # about the weight that the trackers give to an increment
_LOWEST_LOG_PROBABILITY = -40  # lower ones end in denormal numbers, which are slow on a CPU


class Targets(NamedTuple):
    """The truth about clips that share a spacing.

    Delays are given as sines, a share of the pair's largest delay, so that every spacing weighs
    the same.
    """

    label: Tensor  # (clips, frames, points): where the talkers are; the prior if there are none
    lone: Tensor  # (clips,): 0 where two talkers overlap, else 1
    speech: Tensor  # (clips x frames,): 1, 0, or NaN where it is too faint to call
    grid: Tensor  # (points,): even steps from -1 to 1
    log_prior: Tensor  # (points,)
    onto_grid: Tensor  # (lags, points): interpolates the network's scores

    @classmethod
    def of(cls, clips: Clips, pair: Pair, lags: Array) -> Self:
        """``pair`` is wide enough for the clips' delays, and ``lags`` are those that are scored."""
        grid, count = pair.grid(), len(clips.tdoa_s)
        prior = lag_prior(grid)

        def placed(tdoa_s: Array) -> Array:
            """Shared between the two nearest points, so that its mean is the exact delay."""
            # A room's real spacing is a little off the stated one, so a delay may pass the limit.
            lag = np.clip(tdoa_s * pair.sample_rate, grid[0], grid[-1])[:, None, None]
            near = np.maximum(1 - np.abs(grid - lag) / (grid[1] - grid[0]), 0)
            return np.where(np.isnan(lag), prior, near)

        label, lone = placed(clips.tdoa_s).repeat(len(clips.speech) // count, 1), np.ones(count)
        if clips.second_tdoa_s is not None and clips.second_share is not None:
            label += clips.second_share.reshape(count, -1, 1) * (
                placed(clips.second_tdoa_s) - label
            )
            lone = np.isnan(clips.second_tdoa_s)
        arrays = label, lone, clips.speech, grid / pair.max_lag, np.log(prior)
        return cls._make(
            torch.as_tensor(each, dtype=torch.float32)
            for each in (*arrays, interpolator(lags, grid))
        )


def evidence_loss(outputs: tuple[Tensor, Tensor, Tensor], targets: Targets) -> Tensor:
    """``outputs`` are those of `EvidenceNet`, for the clips' frames in order.

    The tracker adds increments up, in both directions of time, so their running sums are scored.
    """
    alone, increment, speech = (output.float() for output in outputs)
    by_clip = (len(targets.label), -1, alone.shape[-1])
    increment = _TEMPER * increment.reshape(by_clip)
    forward = delay_loss(increment.cumsum(1), targets)
    backward = delay_loss(increment.flip(1).cumsum(1), targets)
    return (
        delay_loss(alone.reshape(by_clip), targets).mean()
        + (targets.lone * (forward + backward) / 2).mean()
        + speech_loss(speech, targets.speech)
    )


def delay_loss(log_likelihood: Tensor, targets: Targets) -> Tensor:
    """The posterior's cross-entropy and its mean's squared error, from ``(clips, frames, lags)``
    to ``(clips,)``."""
    log_posterior = (log_likelihood @ targets.onto_grid + targets.log_prior).log_softmax(-1)
    cross_entropy = -(targets.label * log_posterior).sum(-1)
    posterior = log_posterior.clamp(min=_LOWEST_LOG_PROBABILITY).exp()
    error = (posterior - targets.label) @ targets.grid
    return (cross_entropy + _SQUARED_ERROR_WEIGHT * error.square()).mean(1)


def speech_loss(log_odds: Tensor, labels: Tensor) -> Tensor:
    """Binary cross-entropy. A frame whose label is NaN costs nothing."""
    return functional.binary_cross_entropy_with_logits(
        log_odds, labels.nan_to_num(), weight=labels.isfinite().float()
    )
