"""A scene as the talker network gets it, through the code that a user's recording goes through."""

import warnings
from dataclasses import replace

import numpy as np

from pgcc._types import Array
from pgcc.errors import SignalWarning
from pgcc.estimation.analysis import Options, Step
from pgcc.estimation.array import analysis_with
from pgcc.estimation.methods import Method
from pgcc.estimation.observation import Observation
from pgcc.estimation.one_talker import OneTalker
from pgcc.geometry.directions import Directions
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.geometry.vectors import angles_deg, unit_vectors
from pgcc.lab.meetings.scenes import Meeting
from pgcc.multitalker.maps import MapMaker
from pgcc.multitalker.peaks import MOST_TALKERS
from pgcc.results import Bearings
from pgcc.tracking.motion import Motion
from pgcc.tracking.readout import DirectionReadout


class _Recorder(OneTalker[Bearings]):
    """A follower that keeps the observations, and answers nothing."""

    def __init__(self, directions: Directions, options: Options) -> None:
        super().__init__(Motion(directions.prior, 0), DirectionReadout(directions), options)
        self.directions, self.seen = directions, list[Observation]()

    def push(self, seen: Observation, *, last: bool) -> Step[Bearings]:
        self.seen.append(seen)
        return Step(self.no_answers(), 0, 0)


def observed(scene: Meeting, mics: MicArray, method: Method) -> tuple[Directions, Observation]:
    recorders: list[_Recorder] = []

    def recorder(directions: Directions, options: Options) -> _Recorder:
        recorders.append(_Recorder(directions, options))
        return recorders[0]

    options = Options(replace(method, context="causal"), live=True)
    with warnings.catch_warnings(action="ignore", category=SignalWarning):
        analysis_with(recorder, mics, SAMPLE_RATE, options, in_detail=True).push(scene.audio)
    return recorders[0].directions, Observation.joined(recorders[0].seen)


def example(scene: Meeting, mics: MicArray, method: Method) -> tuple[dict[str, Array], Array]:
    """The network's inputs, and its labels as `talker_loss` takes them."""
    directions, seen = observed(scene, mics, method)
    azimuth_deg = scene.azimuth_deg
    if (mirror := mics.shape.mirror) is not None:
        toward = unit_vectors(azimuth_deg, scene.elevation_deg)
        if mics.shape.kind == "line":  # it tells only the angle to its axis
            axis = np.cross(mirror, [0, 0, 1])
            along = (toward @ axis)[..., None]
            toward = along * axis + np.sqrt(1 - along**2) * mirror
        behind = (toward @ mirror < 0)[..., None]
        azimuth_deg, _ = angles_deg(np.where(behind, mics.shape.mirrored(toward), toward))
    labels = np.full((len(seen), MOST_TALKERS), np.nan, np.float32)
    labels[:, : azimuth_deg.shape[1]] = np.where(scene.talks, azimuth_deg, np.nan)
    return MapMaker(directions).inputs(seen), labels
