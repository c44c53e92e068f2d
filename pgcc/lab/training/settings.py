"""The settings that all networks share. Reading them needs no torch."""

from typing import Annotated, Literal

from pydantic import Field

from pgcc.lab.common.settings import Count, Settings

LearningRate = Annotated[float, Field(gt=0, le=1)]


class Hardware(Settings):
    """Arguments of Lightning's `Trainer`. Each changes the weights."""

    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"]
    devices: Count
    strategy: Literal["auto", "ddp"]
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"]


class Trainer(Hardware):
    seeds: Count  # how many models to train of each network

    def seeds_from(self, first: int) -> range:
        return range(first, first + self.seeds)
