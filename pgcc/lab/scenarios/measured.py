"""Scenes from a folder of measured impulse responses, as data/rooms/README.md lays it out."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from pgcc.errors import InputError, require
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.io.csv_table import read_rows
from pgcc.lab.data.corpus import Utterance, read_audio
from pgcc.lab.rooms.room import Spacing
from pgcc.lab.simulation.scenes import Scene

TRUTH = "truth.csv"


class MeasuredPair(BaseModel, allow_inf_nan=False):
    file: str
    first_channel: int = Field(ge=0)
    second_channel: int = Field(ge=0)
    spacing_m: Spacing
    tdoa_ms: float


def read_pairs(folder: Path) -> list[MeasuredPair]:
    pairs = []
    for row in read_rows(folder / TRUTH, list(MeasuredPair.model_fields)):
        try:
            pairs.append(MeasuredPair.model_validate(row.cells))
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{row.where}, {fault['loc'][0]}: {fault['msg']}") from None
    require(pairs, f"{folder / TRUTH} lists no pair")
    return pairs


def measured_scene(
    folder: Path, pair: MeasuredPair, utterance: Utterance, sample_rate: int
) -> Scene:
    recorded = read_audio(folder / pair.file, sample_rate)
    channels = [pair.first_channel, pair.second_channel]
    if max(channels) >= recorded.shape[1]:
        raise InputError(f"{folder / pair.file} has no channel {max(channels)}; they count from 0")
    response = recorded[:, channels].T
    return Scene(
        name=utterance.name,
        files=[utterance.file],
        talker="still",
        responses=response[None],
        sources_m=np.full((1, 3), np.nan),
        tdoa_s=np.array([pair.tdoa_ms / 1000]),
        mics_m=np.array([[0, 0, 0], [0, pair.spacing_m, 0]]),
        onset=int(np.abs(response).sum(axis=0).argmax()),
        speed_of_sound=SPEED_OF_SOUND,
    )
