"""Recordings of devices in simulated rooms, with or without a rigid sphere between microphones."""

from dataclasses import dataclass

import numpy as np
from scipy import signal

from pgcc._types import Array
from pgcc.geometry.pair import SAMPLE_RATE, SPEED_OF_SOUND
from pgcc.geometry.vectors import unit_vectors
from pgcc.lab.rooms import acoustics
from pgcc.lab.rooms.room import Room
from pgcc.lab.rooms.sphere import sphere_responses

_ECHO_ANGLES = 24  # echoes reach a microphone on a sphere through this many filters


def ring(microphones: int, radius_m: float) -> Array:
    return radius_m * unit_vectors(360 * np.arange(microphones) / microphones)


@dataclass(frozen=True)
class Scene:
    """An array about its centre in a room, and a talker as seen from there."""

    room: Room
    rt60_s: float
    talker_m: Array

    @classmethod
    def drawn(
        cls,
        rng: np.random.Generator,
        azimuth_deg: float,
        distance_m: float,
        elevation_deg: float,
        rt60_s: float,
    ) -> "Scene":
        """In a random room of Sabine's walls that is large enough."""
        side_m = max(2 * distance_m + 1.5, 5)
        size_m = (side_m + rng.uniform(0, 2), side_m + rng.uniform(0, 1), rng.uniform(2.9, 3.4))
        x, y = np.divide(size_m[:2], 2) + rng.uniform(-0.5, 0.5, 2)
        room = Room(
            size_m=size_m,
            array_m=(x, y, rng.uniform(0.9, 1.3)),
            distance_m=(0, 10),
            speed_of_sound=SPEED_OF_SOUND,
            absorption="sabine",
        )
        return cls(room, rt60_s, distance_m * unit_vectors(azimuth_deg, elevation_deg))

    def in_free_air(self, mics_m: Array) -> Array:
        """``(microphones, taps)``."""
        centre = np.array(self.room.array_m)
        places = (centre + self.talker_m, centre + mics_m)
        return acoustics.responses(self.room, *places, [self.rt60_s], SAMPLE_RATE)[0]

    def on_sphere(self, mics_m: Array) -> Array:
        """The same with the microphones on a sphere. Echoes arrive as plane waves."""
        centre, radius_m = np.array(self.room.array_m), float(np.linalg.norm(mics_m[0]))
        reflection, order = acoustics.walls(self.room, self.rt60_s)
        cells = acoustics.lattice(order)
        images = acoustics.image_positions(
            cells, np.array(self.room.size_m), centre + self.talker_m
        )
        paths_m = acoustics.distances(images, centre)
        gains = (reflection ** np.abs(cells).sum(axis=0)).astype(np.float32)
        reach_m = paths_m[0] + 1 + SPEED_OF_SOUND * self.rt60_s
        centres = (np.arange(_ECHO_ANGLES) + 0.5) * np.pi / _ECHO_ANGLES
        echoes, responses = sphere_responses(radius_m, np.cos(centres)), []
        for mic in mics_m:
            angles = np.arccos(
                np.clip(mic @ (images - centre[:, None]) / radius_m / paths_m, -1, 1)
            )
            group = np.minimum(angles / np.pi * _ECHO_ANGLES, _ECHO_ANGLES - 1).astype(int) + 1
            group[0] = 0  # the direct sound keeps its exact angle
            arriving = [
                acoustics.sum_images(
                    paths_m[group == each],
                    gains[group == each],
                    reach_m,
                    SPEED_OF_SOUND,
                    SAMPLE_RATE,
                )
                for each in np.unique(group)
            ]
            direct = sphere_responses(radius_m, np.cos(angles[:1]), paths_m[0])
            filters = np.concatenate([direct, echoes])[np.unique(group)]
            responses.append(signal.fftconvolve(arriving, filters, axes=1).sum(axis=0))
        return np.array(responses)


def recorded(speech: Array, responses: Array, snr_db: float, rng: np.random.Generator) -> Array:
    """``(samples, microphones)``, with independent white noise."""
    clean = signal.fftconvolve(responses, speech[None], axes=1)[:, : len(speech)].T
    noise = rng.standard_normal(clean.shape) * 10 ** (-snr_db / 20)
    return np.asarray(0.05 * (clean / clean.std() + noise), np.float32)
