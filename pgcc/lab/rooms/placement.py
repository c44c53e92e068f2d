"""Where microphones and talkers stand in a room."""

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.lab.rooms.room import Ring, Room

STEP_S = 0.064  # a walking talker is simulated once a step
WALK_M_PER_S = 1.0
_TRIES = 4096


def microphones(room: Room, layout: float | Ring) -> Array:
    """``(microphones, 3)``: a pair of this spacing along y, or a level ring."""
    if isinstance(layout, Ring):
        offsets = layout.mics_m
    else:
        offsets = np.array([[0, -layout / 2, 0], [0, layout / 2, 0]])
    mics_m = np.asarray(room.array_m + offsets)
    for mic in mics_m:
        if not (np.all(mic > 0) and np.all(mic < room.size_m)):
            raise InputError(
                f"a microphone at {mic.round(3).tolist()} is outside the room {list(room.size_m)}"
            )
    return mics_m


def talker_places(room: Room, rng: np.random.Generator) -> Array:
    """Many independent places ``(n, 3)`` that the room allows."""
    centre, size = np.array(room.array_m), np.array(room.size_m)
    if room.placement == "arc":
        angle = rng.uniform(-np.pi / 2, np.pi / 2, _TRIES)
        direction = np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
        places = centre + rng.uniform(*room.distance_m, (_TRIES, 1)) * direction
    else:
        places = rng.uniform(0, size, (_TRIES, 3))
    places[:, 2] = rng.uniform(*room.height_m, _TRIES) if room.height_m else centre[2]
    allowed = np.all((places > room.wall_gap_m) & (places < size - room.wall_gap_m), axis=1)
    if room.placement == "uniform":
        distance = np.linalg.norm(places - centre, axis=1)
        allowed &= (distance >= room.distance_m[0]) & (distance <= room.distance_m[1])
    if allowed.sum() < 16:
        raise InputError("distance_m, height_m and wall_gap_m leave a talker no place in the room")
    return np.asarray(places[allowed])


def walk(places: Array, seconds: float) -> Array:
    """Steps to and fro, between the first place and the farthest of a few others."""
    start, others = places[0], places[1:4]
    line = others[np.linalg.norm(others - start, axis=1).argmax()] - start
    walked = np.arange(0, seconds, STEP_S) * WALK_M_PER_S / np.linalg.norm(line)
    return np.asarray(start + np.outer(1 - np.abs(walked % 2 - 1), line))
