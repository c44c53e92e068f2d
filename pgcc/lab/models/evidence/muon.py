"""Muon (Jordan et al., 2024) for matrices, and Adam for the rest, as one optimiser.

torch's own Muon takes no convolutions and iterates in bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1, by Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    x: Tensor = matrix / (matrix.square().sum().sqrt() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x


class Muon(torch.optim.Adam):
    def __init__(self, parameters: Iterable[Tensor], learning_rate: float, decay: float) -> None:
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for each in parameters:
            (matrices if each.ndim > 1 and min(each.shape[:2]) >= 8 else others).append(each)
        super().__init__(
            [{"params": matrices}, {"params": others}], learning_rate, (0.9, 0.99), foreach=True
        )
        self.decay = decay

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        rate = self.param_groups[0]["lr"]
        with torch.no_grad():
            for weights in self.param_groups[0]["params"]:
                state = self.state[weights]
                state.setdefault("step", torch.zeros(()))  # Adam looks for it when it loads a state
                momentum = state.setdefault("momentum", torch.zeros_like(weights))
                momentum.lerp_(weights.grad, 1 - _MOMENTUM)
                update = orthogonalised(weights.grad.lerp(momentum, _MOMENTUM).flatten(1))
                weights.mul_(1 - rate * self.decay)
                weights.sub_(
                    update.reshape(weights.shape), alpha=rate * 0.2 * max(update.shape) ** 0.5
                )
                weights.grad = None
        super().step()
        return loss
