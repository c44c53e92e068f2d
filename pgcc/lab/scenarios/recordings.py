"""A condition's scenes, rendered into the labelled recordings that evaluation scores."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.vectors import angles_deg
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import read_mono
from pgcc.lab.scenarios.settings import RECORDED, Condition
from pgcc.lab.simulation.rendering import Rendering, render
from pgcc.lab.simulation.scenes import Scene, read_scenes
from pgcc.labelled.recording import Label, LabelledRecording

_EXCERPTS = 4  # of each utterance


def labelled_recording(scene: Scene, rendering: Rendering) -> LabelledRecording:
    """A label for each place that the talker takes."""
    azimuth_deg, elevation_deg = angles_deg(scene.sources_m - scene.mics_m.mean(axis=0))
    edges_s = [*(rendering.starts / rendering.sample_rate), math.inf]
    labels = (
        Label(
            azimuth_deg=azimuth_deg[place],
            elevation_deg=elevation_deg[place],
            tdoa_s=tdoa_s,
            start_s=edges_s[place],
            end_s=edges_s[place + 1],
        )
        for place, tdoa_s in enumerate(scene.tdoa_s)
    )
    return LabelledRecording(
        name=scene.name,
        audio=rendering.audio,
        sample_rate=rendering.sample_rate,
        array=MicArray(scene.mics_m),
        labels=tuple(labels),
        speed_of_sound=scene.speed_of_sound,
        dry=rendering.dry,
    )


def _excerpts(recording: LabelledRecording, samples: int) -> list[LabelledRecording]:
    """Evenly spread pieces of a still talker's unbroken speech. They keep the utterance's name."""
    if not (count := len(recording.audio) // samples):
        return []
    starts = np.unique(np.linspace(0, count - 1, _EXCERPTS).astype(int)) * samples
    return [replace(recording, audio=recording.audio[at:][:samples], dry=None) for at in starts]


@dataclass(frozen=True)
class Renderer:
    """The files that a scenario's audio is made from. Paths are absolute, for workers."""

    scenes: Path
    corpus: Path
    sample_rate: int
    noises: list[Path]
    seed: int

    def recordings(self, condition: Condition, span: slice) -> Iterator[LabelledRecording]:
        excerpt = condition.scenario.excerpt_samples
        read_noise = lru_cache(maxsize=4)(read_mono)  # a longer-lived cache could go stale
        for scene in read_scenes(self.scenes, condition.group, span):
            noise = None
            if condition.scenario.noise == RECORDED:
                chosen = self.noises[seeding.number(scene.name) % len(self.noises)]
                noise = read_noise(chosen, self.sample_rate)
            rendering = render(
                scene,
                self.corpus,
                condition.snr_db,
                self.seed,
                noise=noise,
                without_pauses=bool(excerpt),
            )
            recording = labelled_recording(scene, rendering)
            yield from _excerpts(recording, excerpt) if excerpt else [recording]
