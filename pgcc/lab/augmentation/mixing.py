"""Training clips mixed from speech, the bank of rooms, noise and imperfect microphones."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.augmentation import bank, noises

FRAMES = 8  # in a clip
_CLIP = FRAMES * FRAME_LENGTH
_SPAN = bank.TAPS + _CLIP  # a clip and the speech whose echoes reach into it
_SPEEDS = (
    17_280,
    18_432,
    19_440,
    _SPAN,
    _SPAN,
    _SPAN,
    21_600,
    23_040,
    24_576,
)  # samples played in a span
_SPAN_HZ, _CLIP_HZ = (
    fft.rfftfreq(size, 1 / SAMPLE_RATE).astype(np.float32) for size in (_SPAN, _CLIP)
)


@dataclass(frozen=True)
class Clips:
    frames: Array  # (clips x FRAMES, 2, FRAME_LENGTH)
    tdoa_s: Array  # (clips,)
    speech: Array  # (clips x FRAMES,): 1, 0, or NaN where it is too faint to call


def _gain(decibels: float) -> np.float32:
    return np.float32(10 ** (decibels / 20))


def _frame_db(signal: Array) -> Array:
    return np.asarray(10 * np.log10(np.mean(signal.reshape(FRAMES, -1) ** 2, axis=1) + 1e-12))


def _without_hiss(speech: Array) -> Array:
    """Turn the pauses down, as in a studio recording."""
    power = np.convolve(
        split_frames(speech[:, None], 128).var(axis=(1, 2)), np.hanning(9) / 4, "same"
    )
    gate = power / (power + 3 * np.percentile(power, 8) + 1e-12)
    return np.asarray(
        speech * np.interp(np.arange(len(speech)), 128 * np.arange(len(gate)) + 64, gate),
        np.float32,
    )


class Mixer:
    def __init__(self, utterances: list[Array], sounds: int, rng: np.random.Generator) -> None:
        pause = np.zeros(SAMPLE_RATE // 8, np.float32)
        voiced = [utterance / utterance.std() for utterance in utterances]
        self.speech = [
            np.concatenate(
                [part for each in version for part in (each, pause)] * (1 + 3 * (len(voiced) < 8))
            )
            for version in (voiced, map(_without_hiss, voiced))
        ]
        self.white = rng.standard_normal(1 << 22, np.float32)
        self.sounds = [noises.interference(rng) for _ in range(sounds)]
        self.hums = [noises.hum(rng) for _ in range(sounds // 8 + 1)]
        self.colours = [noises.colour(_CLIP_HZ, rng) for _ in range(sounds)]
        self.voicings = [
            np.exp(0.5 * noises.smooth_curve(_SPAN_HZ, 6, rng), dtype=np.float32)
            for _ in range(sounds)
        ]
        self.curves = [
            noises.smooth_curve(_CLIP_HZ, 8, rng).astype(np.float32) for _ in range(sounds)
        ]

    def clips(
        self,
        responses: Array,
        tdoa_s: Array,
        spacing_m: float,
        count: int,
        rng: np.random.Generator,
    ) -> Clips:
        """``count`` clips in rooms that share one spacing."""
        rooms = rng.choice(len(responses), count, replace=count > len(responses))
        made = [self._clip(responses, room, spacing_m, rng) for room in rooms]
        audio, speech = (np.concatenate(column) for column in zip(*made, strict=True))
        return Clips(split_frames(audio, FRAME_LENGTH), tdoa_s[rooms], speech)

    def _clip(
        self, responses: Array, room: int, spacing_m: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        def pick(choices: list[Array]) -> Array:
            return choices[rng.integers(len(choices))]

        def cut(signal: Array, length: int) -> Array:
            return signal[rng.integers(len(signal) - length) :][:length]

        def in_room(spectrum: Array, index: int) -> Array:
            return np.asarray(
                fft.irfft(spectrum * fft.rfft(responses[index].astype(np.float32), _SPAN))[
                    :, -_CLIP:
                ]
            )

        voice = fft.rfft(cut(pick(self.speech), rng.choice(_SPEEDS)))[: len(_SPAN_HZ)]
        voice = np.pad(voice, (0, len(_SPAN_HZ) - len(voice)))
        dry_db = _frame_db(fft.irfft(voice)[-_CLIP - 40 : -40])
        if rng.random() < 0.3:
            voice *= pick(self.voicings)
        wet = in_room(voice, room)

        chance = rng.random()
        snr_db = rng.uniform(
            *((-17, 5) if chance < 0.27 else (0, 35) if chance < 0.95 else (35, 70))
        )
        noise = cut(self.white, 2 * _CLIP).reshape(2, -1)
        if lived_in := rng.random() < 0.5:
            spectra = fft.rfft(noise) * pick(self.colours)
            noise = fft.irfft(
                bank.diffuse(spectra, _CLIP_HZ, spacing_m) if rng.random() < 0.7 else spectra
            )
            noise += _gain(rng.uniform(-45, -10)) * cut(self.white, 2 * _CLIP).reshape(2, -1)
            if rng.random() < 0.55:  # a source of its own, elsewhere
                elsewhere = (room + int(rng.integers(1, len(responses)))) % len(responses)
                noise = noise * _gain(rng.uniform(-35, -3)) + in_room(
                    fft.rfft(cut(pick(self.sounds), _SPAN)), elsewhere
                )
                snr_db = max(snr_db, rng.uniform(-7, 7))
        noise = noise * _gain(-snr_db)

        wet_db = _frame_db(wet[0])  # an utterance has 0 dB, and its loudest frame about 8
        audible = wet_db > _frame_db(noise[0]) - 8
        speech = np.where(
            (dry_db > -17) & audible, 1, np.where((dry_db < -27) & (wet_db < -20), 0, np.nan)
        )
        if lived_in and rng.random() < 0.12:
            wet, speech = 0 * wet, np.zeros(FRAMES)

        audio = wet + noise
        if rng.random() < (0.7 if lived_in else 0.15):
            audio = self._through_microphones(audio, [pick(self.curves) for _ in range(3)], rng)
        if lived_in and rng.random() < 0.03:  # a dead microphone hears no talker
            hiss = fft.irfft(
                fft.rfft(cut(self.white, _CLIP)) * pick(self.colours) ** rng.choice([0, 1]).item()
            )
            audio[rng.integers(2)], speech = hiss, np.zeros(FRAMES)
        if rng.random() < 0.08:
            audio += cut(pick(self.hums), _CLIP) * _gain(rng.uniform(-25, 25))
        if rng.random() < 0.04:
            limit = np.float32(np.abs(audio).max() * rng.uniform(0.03, 0.6))
            audio = np.clip(audio, -limit, limit)
        return audio.T, speech

    @staticmethod
    def _through_microphones(audio: Array, curves: list[Array], rng: np.random.Generator) -> Array:
        """A shared colouring, a mismatch in gain and phase, and perhaps a band limit."""
        shared, gain, phase = curves
        mismatch = rng.uniform(0, 0.15) * gain + 1j * rng.uniform(0, 0.06) * phase
        response = np.exp(rng.uniform(0, 0.5) * shared) * np.stack(
            [1 + mismatch / 2, 1 - mismatch / 2]
        )
        if rng.random() < 0.4:
            top_hz = rng.choice(
                [rng.uniform(900, 3400), rng.uniform(3400, 4000), rng.uniform(4000, 8000)]
            )
            response *= np.clip((top_hz - _CLIP_HZ) / (top_hz * rng.uniform(0.03, 0.3)), 0, 1) ** 2
            if rng.random() < 0.4:
                response *= np.minimum(_CLIP_HZ / rng.uniform(100, 450), 1) ** 4
        audio = fft.irfft(fft.rfft(audio) * response)
        if rng.random() < 0.5:  # a converter's noise fills the empty band
            audio += (
                audio.std()
                * _gain(rng.uniform(-75, -35))
                * rng.standard_normal(audio.shape, np.float32)
            )
        return audio
