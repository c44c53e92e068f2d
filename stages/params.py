"""params.yaml, checked as a whole whichever stage runs first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pgcc.errors import InputError
from pgcc.geometry.pair import Pair
from pgcc.lab.rooms import placement
from pgcc.lab.simulation.config import (
    RECORDED,
    Count,
    Distinct,
    Ordered,
    Room,
    Scenario,
    Settings,
    Signal,
    TrainingConditions,
)
from stages import paths

Rate = Annotated[float, Field(gt=0, le=1)]
Share = Annotated[float, Field(ge=0, le=1)]
FileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]


class Tsp(Settings):
    archive: Path
    url: str
    sha256: str


class CorpusParams(Settings):
    source: Literal["folder", "tsp"]
    folder: Path
    tsp: Tsp


class Recorded(Settings):
    noise: Path
    rooms: Path


class Features(Settings):
    scaled: bool
    betas: dict[FileName, Annotated[tuple[Share, ...], Distinct]]


class Network(Settings):
    code: Path
    features: str
    scenarios: tuple[str, ...] | None = None


class Train(Settings):
    learning_rate: Rate
    adam_betas: tuple[Annotated[float, Field(ge=0, lt=1)], Annotated[float, Field(ge=0, lt=1)]]
    batch_size: int = Field(ge=2)


class Evidence(Settings):
    learning_rate: Rate
    channels: int = Field(ge=8, le=512, multiple_of=8)


class Trainer(Settings):
    seeds: Count
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"]
    devices: Count
    strategy: Literal["auto", "ddp"]
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"]


class Evaluate(Settings):
    shipped: bool


class Split(Settings):
    train: Count
    validation: Count
    test: Count


class SimulateSize(Settings):
    validation_scenes: Count


class TrainSize(Settings):
    epochs: Count
    patience: Count | None


class BankSize(Settings):
    spacings: Count
    rooms: int = Field(ge=8)


class EvidenceSize(Settings):
    epochs: Count
    steps: Count


class Profile(Settings):
    split: Split
    simulate: SimulateSize
    train: TrainSize
    bank: BankSize
    evidence: EvidenceSize
    scenarios: Annotated[tuple[str, ...], Distinct]
    limits: dict[Literal["rmse_ms", "ratio"], dict[str, Annotated[tuple[float, float], Ordered]]]


class Compute(Settings):
    workers: int = Field(ge=-1, le=1024)
    dask_address: str | None


class Params(Settings):
    profile: str
    seed: int = Field(ge=0)
    corpus: CorpusParams
    recorded: Recorded
    signal: Signal
    rooms: dict[str, Room]
    simulate: TrainingConditions
    features: Features
    networks: dict[FileName, Network]
    train: Train
    evidence: Evidence
    trainer: Trainer
    evaluate: Evaluate
    scenarios: dict[str, Scenario]
    profiles: dict[str, Profile]
    compute: Compute

    @property
    def sizes(self) -> Profile:
        return self.profiles[self.profile]

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.trainer.seeds)

    @property
    def training_pair(self) -> Pair:
        return Pair(
            self.signal.spacing_m, self.rooms["train"].speed_of_sound, self.signal.sample_rate
        )


@contextmanager
def about(key: str) -> Iterator[None]:
    """Blame a refusal on this key."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{paths.PARAMS}: {key}: {error}") from None


def _known(key: str, name: str, names: list[str]) -> None:
    if name not in names:
        raise InputError(f"{paths.PARAMS}: {key}: {name!r} is not one of {', '.join(names)}")


def _check_references(params: Params) -> None:
    _known("profile", params.profile, [*params.profiles])
    _known("rooms", "train", [*params.rooms])
    for name in params.sizes.scenarios:
        _known(f"profiles.{params.profile}.scenarios", name, [*params.scenarios])
    for name, scenario in params.scenarios.items():
        _known(f"scenarios.{name}.room", scenario.room, [*params.rooms, RECORDED])
    for name, network in params.networks.items():
        _known(f"networks.{name}.features", network.features, [*params.features.betas])
        for wanted in network.scenarios or ():
            _known(f"networks.{name}.scenarios", wanted, [*params.scenarios])
    with about("networks"):
        if paths.EVIDENCE in params.networks:
            raise InputError(f"the name {paths.EVIDENCE} is taken")


def _check_geometry(params: Params) -> None:
    with about("compute.workers"):
        if params.compute.workers == 0:
            raise InputError("must be -1 or positive")
    with about("signal.spacing_m"):
        if not 1 <= params.training_pair.max_lag < params.signal.frame_length / 2:
            raise InputError("the largest delay must lie between one sample and half a frame")
    scenarios = [params.scenarios[name] for name in params.sizes.scenarios]
    layouts = [("train", params.signal.spacing_m)] + [
        (scenario.room, layout)
        for scenario in scenarios
        if scenario.room != RECORDED
        for layout in scenario.spacing_m or [scenario.ring or params.signal.spacing_m]
    ]
    for name, layout in dict.fromkeys(layouts):
        with about(f"rooms.{name}.array_m"):
            placement.microphones(params.rooms[name], layout)
        with about(f"rooms.{name}"):
            placement.talker_places(params.rooms[name], np.random.default_rng(0))


def load(path: Path = paths.PARAMS) -> Params:
    try:
        params = Params.model_validate(YAML(typ="safe").load(path))
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    except ValidationError as error:
        faults = [
            f"{path}: {'.'.join(map(str, fault['loc']))}: "
            + {"extra_forbidden": "unknown key", "missing": "missing"}.get(
                fault["type"], f"{fault['msg']} (found {fault['input']!r})"
            )
            for fault in error.errors()
        ]
        raise InputError("\n".join(faults)) from None
    _check_references(params)
    _check_geometry(params)
    return params
