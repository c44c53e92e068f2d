"""What labels.csv leaves open, model-labelled by the network that adaptation starts from.

A label often covers a whole file, pauses included, and gives no elevation.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from pgcc._types import Array
from pgcc.estimation.methods import Method
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import FRAME_LENGTH
from pgcc.labelled.recording import Label, LabelledRecording
from pgcc.labelled.scoring import MATCH_DEG, frame_errors_deg, locate_recording

_ECHO_FRAMES = 4  # on each side of speech, which are not called a pause
_FLOOR_PERCENTILE, _ABOVE_FLOOR_DB = 20, 4  # an inactive frame that is louder may be missed speech


@dataclass(frozen=True)
class FrameLabels:
    labels: tuple[Label, ...]  # each with an elevation
    alone: Array  # (frames, labels): where a label holds and no other does
    speech: Array  # (frames,): 1, 0, or NaN where it is unknown


def frame_labels(recording: LabelledRecording, start: Method) -> FrameLabels:
    """``recording`` is at the network's sample rate."""
    found = locate_recording(recording, start)
    labelled = recording.labelled(found.time_s)
    matched = (frame_errors_deg(recording, found) <= MATCH_DEG) & found.active[:, None]

    def with_elevation(label: Label, heard: Array) -> Label:
        if math.isfinite(label.elevation_deg):
            return label
        told = found.elevation_deg[heard & np.isfinite(found.elevation_deg)]
        return replace(label, elevation_deg=float(np.median(told)) if len(told) else 0)

    power = split_frames(recording.audio, FRAME_LENGTH).var(axis=2).mean(axis=1)
    quiet = power <= np.percentile(power, _FLOOR_PERCENTILE) * 10 ** (_ABOVE_FLOOR_DB / 10)
    near_speech = ndimage.binary_dilation(found.active, iterations=_ECHO_FRAMES)
    near_label = ndimage.binary_dilation(labelled.any(axis=1), iterations=_ECHO_FRAMES)
    # Where the network hears no speech at all, the floor may be the talker.
    pause = ~near_label | (quiet & ~near_speech & matched.any())
    return FrameLabels(
        labels=tuple(map(with_elevation, recording.labels, matched.T)),
        alone=labelled & (labelled.sum(axis=1, keepdims=True) == 1),
        speech=np.select([matched.any(axis=1), pause], [1.0, 0.0], np.nan),
    )
