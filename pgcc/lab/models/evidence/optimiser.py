"""Muon (Jordan et al., 2024) for matrices, and Adam for the rest, as one optimiser.

torch's own Muon takes no convolutions and iterates in bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ADAM_BETAS = (0.9, 0.99)
_ADAM_STEP_RMS = 0.2  # Muon's steps are scaled to it, so that one learning rate serves both
_NARROWEST_MATRIX = 8  # a narrower one is left to Adam
_WARM_UP, _DECAY = 0.02, 0.8  # the first and the last share of a run


def warm_up_and_decay(progress: float) -> float:
    """The learning rate's factor over a run from 0 to 1: it rises, holds, and falls to zero."""
    return min(progress / _WARM_UP, 1, (1 - progress) / _DECAY)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1, by Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    x: Tensor = matrix / (matrix.square().sum().sqrt() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = x.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Adam):
    """The first parameter group holds the matrices, and only they have weight ``decay``."""

    def __init__(self, parameters: Iterable[Tensor], learning_rate: float, decay: float) -> None:
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for weights in parameters:
            is_matrix = weights.ndim > 1 and min(weights.shape[:2]) >= _NARROWEST_MATRIX
            (matrices if is_matrix else others).append(weights)
        groups = [{"params": matrices}, {"params": others}]
        super().__init__(groups, learning_rate, _ADAM_BETAS, foreach=True)
        self.decay = decay

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        matrices = self.param_groups[0]
        with torch.no_grad():
            for weights in matrices["params"]:
                self._step_matrix(weights, matrices["lr"])
                weights.grad = None  # so that Adam passes over it
        super().step()
        return loss

    def _step_matrix(self, weights: Tensor, learning_rate: float) -> None:
        assert weights.grad is not None
        state = self.state[weights]
        state.setdefault("step", torch.zeros(()))  # Adam looks for it when it loads a state
        momentum = state.setdefault("momentum", torch.zeros_like(weights))
        momentum.lerp_(weights.grad, 1 - _MOMENTUM)
        update = orthogonalised(weights.grad.lerp(momentum, _MOMENTUM).flatten(1))  # Nesterov's
        size = learning_rate * _ADAM_STEP_RMS * max(update.shape) ** 0.5
        weights.mul_(1 - learning_rate * self.decay)
        weights.sub_(update.reshape(weights.shape), alpha=size)
