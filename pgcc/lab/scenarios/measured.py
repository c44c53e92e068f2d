"""Scenes from a folder of measured impulse responses, as data/rooms/README.md lays it out."""

import csv
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from pgcc.errors import InputError
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.lab.data.corpus import Utterance, read_audio
from pgcc.lab.rooms.room import Spacing
from pgcc.lab.simulation.scenes import Scene

TRUTH = "truth.csv"


class MeasuredPair(BaseModel, allow_inf_nan=False, str_strip_whitespace=True):
    file: str
    first_channel: int = Field(ge=0)
    second_channel: int = Field(ge=0)
    spacing_m: Spacing
    tdoa_ms: float


def read_pairs(folder: Path) -> list[MeasuredPair]:
    path, pairs = folder / TRUTH, []
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, skipinitialspace=True)
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        if missing := [name for name in MeasuredPair.model_fields if name not in rows.fieldnames]:
            raise InputError(
                f"{path}: the first line lacks the column {missing[0]} (use UTF-8 and commas)"
            )
        for row in rows:
            if None in row:
                raise InputError(f"{path}, line {rows.line_num}: more values than columns")
            try:
                pairs += [MeasuredPair.model_validate(row)] if any(row.values()) else []
            except ValidationError as error:
                fault = error.errors()[0]
                raise InputError(
                    f"{path}, line {rows.line_num}, {fault['loc'][0]}: {fault['msg']}"
                ) from None
    if not pairs:
        raise InputError(f"{path} lists no pair")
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
