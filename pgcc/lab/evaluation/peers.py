"""pyroomacoustics' direction finders, as baselines for arrays."""

import numpy as np

from pgcc._types import Array, Context
from pgcc.estimation.methods import CONTEXTS
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.geometry.vectors import angles_deg, unit_vectors
from pgcc.io.alignment import Aligner
from pgcc.labelled.recording import LabelledRecording
from pgcc.results import Bearings

ALGORITHMS = {"srp-phat": "SRP", "normmusic": "NormMUSIC"}
ABOUT = {
    f"{name}-{context}": f"pyroomacoustics' {title}, with no gate"
    for name, title in zip(ALGORITHMS, ("SRP-PHAT", "NormMUSIC"), strict=True)
    for context in CONTEXTS
}
FRAME_S = FRAME_LENGTH / SAMPLE_RATE
_GRID_STEP_DEG = 1
_WINDOW_S = 0.016
_BAND_HZ = (300, 7000)


def frame_count(recording: LabelledRecording) -> int:
    return len(recording.audio) // round(FRAME_S * recording.sample_rate)


def _microphones(recording: LabelledRecording) -> Array:
    """The array's channels, less their offsets, as our own estimators get them."""
    array = recording.array
    audio = recording.audio[:, array.channel_numbers]
    if array.offsets_s is None:
        return audio
    return Aligner(np.multiply(array.offsets_s, recording.sample_rate)).push(audio, last=True)


class Peer:
    def __init__(self, name: str, recording: LabelledRecording) -> None:
        import pyroomacoustics as pra  # slow to import, and pairs have no peers

        rate = recording.sample_rate
        self._audio, self._frame = _microphones(recording), round(FRAME_S * rate)
        self._shape = recording.array.shape
        self._window = 2 * round(_WINDOW_S * rate / 2)
        self._band = [_BAND_HZ[0], min(_BAND_HZ[1], 0.45 * rate)]
        self._finder = pra.doa.algorithms[ALGORITHMS[name]](
            recording.array.centred_m[:, :2].T,
            rate,
            self._window,
            c=recording.speed_of_sound,
            n_grid=360 // _GRID_STEP_DEG,
        )

    def bearings(self, frames: Array, context: Context) -> Bearings:
        """An answer for each of these frames. A peer has no gate, so all are active."""
        azimuth_deg, unknown = self._azimuth_deg(frames, context), np.full(len(frames), np.nan)
        mirror_deg = unknown
        if has_mirror := self._shape.mirror is not None:
            mirror_deg = angles_deg(self._shape.mirrored(unit_vectors(azimuth_deg)))[0]
        return Bearings(
            time_s=(frames + 0.5) * FRAME_S,
            active=np.ones(len(frames), bool),
            azimuth_deg=azimuth_deg,
            elevation_deg=unknown,
            std_deg=np.full(len(frames), _GRID_STEP_DEG),
            mirror_deg=mirror_deg,
            has_mirror=has_mirror,
        )

    def _azimuth_deg(self, frames: Array, context: Context) -> Array:
        """Given each frame, all audio up to its end, or all audio."""
        if context == "offline":
            return np.full(len(frames), self._answer(self._audio))
        ends = (frames + 1) * self._frame
        starts = ends - self._frame if context == "frame" else 0 * ends
        spans = zip(starts, ends, strict=True)
        return np.array([self._answer(self._audio[start:end]) for start, end in spans])

    def _answer(self, audio: Array) -> float:
        from scipy import signal

        *_, spectra = signal.stft(audio.T, nperseg=self._window, boundary=None, padded=False)
        self._finder.locate_sources(spectra, freq_range=self._band)
        return float(np.degrees(self._finder.grid.azimuth[np.argmax(self._finder.grid.values)]))
