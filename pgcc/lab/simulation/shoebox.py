"""Scenes in a simulated room."""

from collections.abc import Sequence

import numpy as np

from pgcc._types import Array
from pgcc.geometry import pair as geometry
from pgcc.lab.rooms import acoustics
from pgcc.lab.rooms.room import Room
from pgcc.lab.simulation.scenes import Scene


def shoebox_scenes(
    name: str,
    files: list[str],
    room: Room,
    mics_m: Array,
    places: Array,
    rt60s_s: Sequence[float],
    rate: int,
) -> list[Scene]:
    """The scene at each decay time."""
    by_place = [acoustics.responses(room, place, mics_m, rt60s_s, rate) for place in places]
    travel_s = np.linalg.norm(places[0] - mics_m.mean(axis=0)) / room.speed_of_sound
    scenes = []
    for rt60_s, responses in zip(rt60s_s, zip(*by_place, strict=True), strict=True):
        taps = max(response.shape[1] for response in responses)
        scene = Scene(
            name=name,
            files=files,
            talker="still",
            responses=np.stack(
                [np.pad(each, [(0, 0), (0, taps - each.shape[1])]) for each in responses]
            ),
            sources_m=places,
            tdoa_s=geometry.tdoa_s(places, mics_m, room.speed_of_sound),
            mics_m=mics_m,
            onset=acoustics.LEAD + int(travel_s * rate),
            speed_of_sound=room.speed_of_sound,
            rt60_s=rt60_s,
        )
        scenes.append(scene)
    return scenes
