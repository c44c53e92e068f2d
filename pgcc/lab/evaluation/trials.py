"""An estimator's answers to a labelled recording, through the calls that users make.

The calls ask for the best guess in every frame, which is what the paper scores. With default
settings a user gets the same answers in the active frames, and the same warnings.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from pgcc._types import Array, Context
from pgcc.api import estimate
from pgcc.errors import SignalWarning
from pgcc.estimation.methods import CONTEXTS, Method
from pgcc.geometry.vectors import wrapped
from pgcc.lab.evaluation import peers
from pgcc.lab.simulation.rendering import speech_frames
from pgcc.labelled.recording import LabelledRecording
from pgcc.labelled.scoring import complaints, locate_recording

_COMPARED = 4  # speech frames of each recording; the peers are too slow to answer all


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One value a frame in each array: in ms for a pair, in degrees for an array."""

    utterance: str
    frame_s: float
    warned: bool | None  # None for a peer, which has neither warnings nor a gate
    answer: Array
    truth: Array
    spread: Array
    active: Array
    speech: Array
    after_change: Array  # whether the talker has left the first place
    compared: Array  # the frames that every estimator answers

    def last_frame(self) -> "Trial":
        return replace(self, **{name: getattr(self, name)[-1:] for name in PER_FRAME})


PER_FRAME = [field.name for field in fields(Trial) if field.type is Array]


def _label_of(recording: LabelledRecording, time_s: Array) -> Array:
    return np.asarray(recording.labelled(time_s).argmax(axis=1))


def _speech(recording: LabelledRecording, frame_s: float, frames: int) -> Array:
    if recording.dry is None:  # nothing shows the pauses
        return np.ones(frames, bool)
    flags = speech_frames(recording.dry, round(frame_s * recording.sample_rate))
    return np.append(flags, False)[:frames]  # resampling may round one more frame into being


def _compared(speech: Array) -> Array:
    spoken = np.flatnonzero(speech)
    chosen = spoken[((np.arange(_COMPARED) + 0.5) * len(spoken) / _COMPARED).astype(int)]
    return np.isin(np.arange(len(speech)), chosen)


def pair_trial(method: Method, recording: LabelledRecording) -> Trial:
    with warnings.catch_warnings(action="ignore", category=SignalWarning):  # counted, not printed
        track = estimate(
            recording.audio,
            sample_rate=recording.sample_rate,
            spacing_m=recording.array.spacing_m(),
            method=method,
            speed_of_sound=recording.speed_of_sound,
            gate=False,
        )
    label, frame_s = _label_of(recording, track.time_s), method.frame_length / method.sample_rate
    return Trial(
        utterance=recording.name,
        frame_s=frame_s,
        warned=bool(track.warnings),
        answer=track.tdoa_s * 1e3,
        truth=recording.truth("tdoa_s")[label] * 1e3,
        spread=track.std_s * 1e3,
        active=track.active,
        speech=_speech(recording, frame_s, len(track)),
        after_change=label > 0,
        compared=np.ones(len(track), bool),
    )


def array_trial(method: Method, recording: LabelledRecording) -> Trial:
    bearings = locate_recording(recording, method)
    label, frame_s = _label_of(recording, bearings.time_s), method.frame_length / method.sample_rate
    speech = _speech(recording, frame_s, len(bearings))
    truth = recording.truth("azimuth_deg")[label]
    # As in `pgcc-phat score`, of an answer and its stated mirror image the nearer one counts.
    direct, mirrored = (
        np.abs(wrapped(each - truth)) for each in (bearings.azimuth_deg, bearings.mirror_deg)
    )
    return Trial(
        utterance=recording.name,
        frame_s=frame_s,
        warned=bool(complaints(bearings)),
        answer=np.where(mirrored < direct, bearings.mirror_deg, bearings.azimuth_deg),
        truth=truth,
        spread=bearings.std_deg,
        active=bearings.active,
        speech=speech,
        after_change=label > 0,
        compared=_compared(speech),
    )


def peer_trials(recording: LabelledRecording) -> Iterator[tuple[str, Context, Trial]]:
    """Each peer in each context, on the compared frames alone."""
    speech = _speech(recording, peers.FRAME_S, peers.frame_count(recording))
    frames = np.flatnonzero(_compared(speech))
    label, every = _label_of(recording, (frames + 0.5) * peers.FRAME_S), np.ones(len(frames), bool)
    for name in peers.ALGORITHMS:
        peer = peers.Peer(name, recording)
        for context in CONTEXTS:
            trial = Trial(
                utterance=recording.name,
                frame_s=peers.FRAME_S,
                warned=None,
                answer=peer.bearings(frames, context).azimuth_deg,
                truth=recording.truth("azimuth_deg")[label],
                spread=np.full(len(frames), np.nan),
                active=every,
                speech=every,
                after_change=label > 0,
                compared=every,
            )
            yield f"{name}-{context}", context, trial
