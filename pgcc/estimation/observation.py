"""What frames say, before any tracking."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pgcc._types import Array


@dataclass(frozen=True)
class Observation:
    scores: Array  # (frames, *grid): log-likelihoods
    presence: Array  # (frames,): log-odds that there is something to locate
    faults: Array  # (frames,): each one's `Fault`
    lag: Array | None = None  # (frames,): the answer, from an estimator that gives its own
    speech: Array | None = None  # what a `SpeechDetector` says, if the method has one
    wire_noise: Array | None = None  # (frames,): those in which a pair hears nothing else
    # For telling talkers apart: each frame's log-likelihoods by itself, and what `Voting` gives.
    alone: Array | None = None
    votes: Array | None = None
    cells: Array | None = None

    def __len__(self) -> int:
        return len(self.faults)

    def __getitem__(self, frames: slice) -> Self:
        return replace(self, **{name: each[frames] for name, each in self._arrays().items()})

    def _arrays(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if each is not None}

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Of one part or more."""
        if len(filled := [part for part in parts if len(part)] or parts[:1]) == 1:
            return filled[0]
        columns = [part._arrays() for part in filled]
        return cls(
            **{name: np.concatenate([each[name] for each in columns]) for name in columns[0]}
        )
