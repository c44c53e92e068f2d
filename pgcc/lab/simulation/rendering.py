"""A scene's audio, as a pure function of its speech and the seed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy import fft

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.lab.common import seeding
from pgcc.lab.rooms import placement
from pgcc.lab.simulation.scenes import Scene

SPEECH_RANGE_DB = 20  # a frame is speech within this of its utterance's loudest frame
_FRAME_S = 0.064
_FADE_S = 0.008
_SENSOR_SNR_DB = 40  # under recorded noise, the microphones' own


@dataclass(frozen=True)
class Rendering:
    audio: Array  # (samples, microphones), with noise
    clean: Array  # the same without
    dry: Array  # (samples,)
    starts: Array  # the sample at which the talker takes each place
    sample_rate: int


def speech_frames(dry: Array, frame_length: int, range_db: float = SPEECH_RANGE_DB) -> Array:
    """Which whole frames of a close recording hold speech."""
    power = split_frames(dry[:, None], frame_length).var(axis=(1, 2))
    return np.asarray(power >= power.max(initial=0) * 10 ** (-range_db / 10))


def convolve(dry: Array, response: Array, onset: int) -> Array:
    """``(samples, microphones)``, as long as ``dry`` and in step with it."""
    size = fft.next_fast_len(len(dry) + response.shape[1], real=True)
    wet = fft.irfft(fft.rfft(dry, size) * fft.rfft(response, size), size)
    return np.asarray(wet[:, onset : onset + len(dry)].T)


def at_snr(noise: Array, clean: Array, snr_db: float) -> Array:
    gain = np.sqrt(np.mean(clean**2) / max(np.mean(noise**2), 1e-30) / 10 ** (snr_db / 10))
    return np.asarray(noise * np.float32(gain))


def _dry_speech(scene: Scene, corpus: Path, without_pauses: bool) -> tuple[Array, Array, int]:
    dry, rate = soundfile.read(corpus / scene.files[0], dtype="float32")
    frame = round(_FRAME_S * rate)
    if without_pauses:
        dry = split_frames(dry[:, None], frame)[speech_frames(dry, frame)].ravel()
    if scene.talker != "change":
        return dry, np.arange(len(scene.tdoa_s)) * round(placement.STEP_S * rate), rate
    # The second talker cuts in on the first one's last word, as loud at the source.
    second, _ = soundfile.read(corpus / scene.files[1], dtype="float32")
    dry = dry[: (np.flatnonzero(speech_frames(dry, frame))[-1] + 1) * frame]
    second = second[speech_frames(second, frame).argmax() * frame :]
    return np.concatenate([dry, second * (dry.std() / second.std())]), np.array([0, len(dry)]), rate


def render(
    scene: Scene,
    corpus: Path,
    snr_db: float,
    seed: int,
    *,
    noise: Array | None = None,
    without_pauses: bool = False,
) -> Rendering:
    """Reverberant speech plus white noise at each microphone, or ``noise`` played in the room.

    The SNR is between mean powers over the utterance and the microphones.
    """
    dry, starts, rate = _dry_speech(scene, corpus, without_pauses)
    clean = np.zeros((len(dry), len(scene.mics_m)), np.float32)
    remaining = dry
    for response, end in zip(scene.responses, [*starts[1:], np.inf], strict=False):
        later = np.clip((np.arange(len(dry)) - end) / (_FADE_S * rate) + 1, 0, 1)
        following = (dry * later).astype(np.float32)
        clean += convolve(remaining - following, response, scene.onset)
        remaining = following

    rng = seeding.generator(seed, "noise", scene.name, scene.rt60_s, snr_db)
    added = rng.standard_normal(clean.shape, np.float32)
    if noise is not None:
        run_in = scene.responses.shape[-1]
        played = np.take(
            noise, rng.integers(len(noise)) + np.arange(run_in + len(dry)), mode="wrap"
        )
        added = at_snr(convolve(played, scene.responses[-1], 0)[run_in:], clean, snr_db) + at_snr(
            added, clean, max(_SENSOR_SNR_DB, snr_db + 10)
        )
    return Rendering(clean + at_snr(added, clean, snr_db), clean, dry, starts, rate)
