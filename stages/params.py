"""params.yaml as a whole: the stages' own sections, and how they must agree.

`plan` and `make validate` read this. The stages that compute read only their own keys, so none of
them depends on this file.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field

from pgcc.errors import require
from pgcc.geometry.pair import Pair
from pgcc.lab.adaptation.sources import Adapt
from pgcc.lab.common.settings import Distinct, FileName, Ordered, Seed, Settings
from pgcc.lab.rooms import placement
from pgcc.lab.rooms.room import Ring, Room
from pgcc.lab.scenarios.settings import RANDOM, RECORDED, Scenario
from pgcc.lab.simulation.settings import Signal, TrainingConditions
from pgcc.lab.training.settings import Trainer
from stages.bank.settings import BankSize
from stages.common import paths
from stages.common.settings import StageSettings, about
from stages.compute import Compute
from stages.download.settings import CorpusSource, Split
from stages.examples.settings import ExampleCounts
from stages.features.settings import Features
from stages.publish.settings import Mlflow
from stages.select_models.settings import Evaluate
from stages.simulate_training.settings import SimulateSize
from stages.train.settings import Network, Train, TrainSize
from stages.train_evidence.settings import Evidence, EvidenceSize
from stages.train_speech.settings import Speech, SpeechSize
from stages.train_talkers.settings import Talkers, TalkersSize

_NOT_IN_NAMES = "/\\':@"
_LONGEST_NAME = 100  # bytes


def _usable_name(name: str) -> str:
    """A name becomes part of a stage's name, its command and its file names."""
    is_plain = name.isprintable() and not set(name) & set(_NOT_IN_NAMES) and "${" not in name
    if not (
        is_plain and name == name.strip().lstrip(".") and 0 < len(name.encode()) <= _LONGEST_NAME
    ):
        raise ValueError(
            f"a name has 1 to {_LONGEST_NAME} bytes, none of {' '.join(_NOT_IN_NAMES)} or ${{, "
            "no dot at its start and no space at either end"
        )
    return name


Name = Annotated[str, AfterValidator(_usable_name)]


class Recorded(Settings):
    noise: Path
    rooms: Path
    sounds: Path


class Profile(Settings):
    split: Split
    simulate: SimulateSize
    train: TrainSize
    bank: BankSize
    evidence: EvidenceSize
    speech: SpeechSize
    examples: ExampleCounts
    talkers: TalkersSize
    scenarios: Annotated[tuple[str, ...], Distinct]
    limits: dict[Literal["rmse_ms", "ratio"], dict[str, Annotated[tuple[float, float], Ordered]]]


class Params(StageSettings):
    profile: str
    seed: Seed
    corpus: CorpusSource
    recorded: Recorded
    recordings: dict[Name, Path]
    signal: Signal
    rooms: dict[str, Room]
    simulate: TrainingConditions
    features: Features
    networks: dict[FileName, Network]
    train: Train
    evidence: Evidence
    speech: Speech
    talkers: Talkers
    adapt: Adapt = Adapt()
    trainer: Trainer
    evaluate: Evaluate
    scenarios: dict[Name, Scenario]
    profiles: dict[str, Profile]
    compute: Compute
    mlflow: Mlflow = Field(Mlflow(), exclude=True)  # it changes no result, so no plan holds it

    @classmethod
    def _own(cls, document: dict[str, Any], profile: str) -> dict[str, Any]:
        return document  # all of it, so that an unknown key is refused

    @property
    def sizes(self) -> Profile:
        return self.profiles[self.profile]

    @property
    def seeds(self) -> range:
        return self.trainer.seeds_from(self.seed)

    @property
    def training_pair(self) -> Pair:
        return Pair(
            self.signal.spacing_m, self.rooms["train"].speed_of_sound, self.signal.sample_rate
        )

    @property
    def profile_scenarios(self) -> dict[str, Scenario]:
        return {
            name: self.scenarios[name].with_default_spacing(self.signal.spacing_m)
            for name in self.sizes.scenarios
        }


def _known(key: str, name: str, names: list[str]) -> None:
    with about(key):
        require(name in names, f"{name!r} is not one of {', '.join(names)}")


def _check_references(params: Params) -> None:
    _known("profile", params.profile, [*params.profiles])
    _known("rooms", "train", [*params.rooms])
    for name in params.sizes.scenarios:
        _known(f"profiles.{params.profile}.scenarios", name, [*params.scenarios])
    for name, scenario in params.scenarios.items():
        _known(f"scenarios.{name}.room", scenario.room, [*params.rooms, RECORDED, RANDOM])
    for name, network in params.networks.items():
        _known(f"networks.{name}.features", network.features, [*params.features.betas])
        for wanted in network.scenarios or ():
            _known(f"networks.{name}.scenarios", wanted, [*params.scenarios])


def _check_names(params: Params) -> None:
    taken = {paths.EVIDENCE, paths.SPEECH, paths.TALKERS, paths.ADAPTED}
    with about("rooms"):
        require(RANDOM not in params.rooms, f"the name {RANDOM} is taken")
    with about("networks"):
        for name in params.networks:
            require(name not in taken, f"the name {name} is taken")
    with about("evaluate.models"):
        for name in params.evaluate.models:
            require(
                name not in {*taken, *params.networks, "pgcc", "trained"},
                f"the name {name} is taken",
            )
    for key in ("networks", "scenarios", "recordings"):
        names = [name.casefold() for name in getattr(params, key)]
        with about(key):  # on macOS they would share a file
            require(len(set(names)) == len(names), "two names differ only in case")


def _check_given_models(params: Params) -> None:
    with about("adapt.start"):
        require(
            params.adapt.start or not params.adapt.has_data,
            "adapt names folders, so this must be `shipped` or an .onnx file",
        )
    # DVC deletes a stage's outputs before it runs the stage.
    given = {"adapt.start": params.adapt.start}
    given |= {f"evaluate.models.{name}": file for name, file in params.evaluate.models.items()}
    for key, file in given.items():
        with about(key):
            require(
                not (file and file.resolve().is_relative_to(paths.MODELS.resolve())),
                f"the pipeline rewrites {paths.MODELS}; copy {file} to another folder first",
            )


def _check_geometry(params: Params) -> None:
    with about("signal.spacing_m"):
        require(
            1 <= params.training_pair.max_lag < params.signal.frame_length / 2,
            "the largest delay must lie between one sample and half a frame",
        )
    layouts: list[tuple[str, float | Ring]] = [("train", params.signal.spacing_m)]
    for scenario in params.profile_scenarios.values():
        arrays = [scenario.ring] if scenario.ring else scenario.spacing_m or ()
        layouts += [(scenario.room, layout) for layout in arrays if scenario.room != RANDOM]
    for name, layout in dict.fromkeys(layouts):
        with about(f"rooms.{name}.array_m"):
            placement.microphones(params.rooms[name], layout)
        with about(f"rooms.{name}"):
            placement.talker_places(params.rooms[name], np.random.default_rng(0))


def load(path: Path = paths.PARAMS) -> Params:
    params = Params.load(path)
    _check_references(params)
    _check_names(params)
    _check_given_models(params)
    _check_geometry(params)
    return params
