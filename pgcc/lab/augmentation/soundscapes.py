"""Clips of four seconds in which talkers and other sounds come and go, for the speech detector."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from pgcc._types import Array
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.augmentation import noises
from pgcc.lab.augmentation.bank import TAPS, Rooms
from pgcc.lab.augmentation.pool import SoundPool
from pgcc.lab.augmentation.settings import Range
from pgcc.lab.augmentation.signals import random_gain, resampled
from pgcc.lab.data.talking import BLOCK, talking
from pgcc.lab.rooms.acoustics import diffuse

FRAMES = 64  # in a clip
_SPAN = 81_920  # samples: a clip, the sound before it, and some to spare; a fast FFT length
_HZ = fft.rfftfreq(_SPAN, 1 / SAMPLE_RATE)
_CURVE_STEP = 16  # bins that share a value of a filter, which is then quick to make
_COARSE_HZ = _HZ[::_CURVE_STEP]
_PLACES = 8  # that the clips of a batch share, since their transfer functions are slow to make
_FADE = 400  # samples
_LOUD_SPEECH_POWER = 5  # the 95th percentile of an utterance's blocks, against its mean
_TAIL = 2  # frames after speech, which may hold its echo, and so get no label


@dataclass(frozen=True, kw_only=True)
class Soundscape:
    """As in `Augmentation`: ranges are uniform, chances are for each clip, and levels are in dB
    against the talker. A speed shifts pitch and pace alike, and is drawn on a log scale."""

    talker_chance: float = 0.55
    second_talker_chance: float = 0.12
    second_talker_db: Range = (-12, 0)
    speed: Range = (0.8, 1.2)
    child_chance: float = 0.25
    child_speed: Range = (1.2, 1.55)
    pace: Range = (0.7, 1.05)  # a frame's step; under 1 it slows a clip down and keeps the pitch
    part_time_chance: float = 0.35  # that a source starts or stops within the clip
    sound_chance: float = 0.6  # beside a talker; a clip with none has a sound far more often
    lone_sound_chance: float = 0.92
    second_sound_chance: float = 0.3
    library_chance: float = 0.8  # that a sound is a recording, if there are any
    sound_speed: Range = (0.55, 1.6)
    sound_db: Range = (-20, 5)
    timbre_nepers: Range = (0, 0.9)  # of a random filter on each source
    background_db: Range = (-55, 0)
    buried_chance: float = 0.12  # that the background is far louder
    buried_db: Range = (-8, 9)
    white_chance: float = 0.35  # that it is white; else it is coloured, and comes from all around
    low_pass_chance: float = 0.25
    low_pass_hz: Range = (1500, 8000)
    high_pass_chance: float = 0.25
    high_pass_hz: Range = (80, 450)
    electrical_chance: float = 0.1
    electrical_db: Range = (-35, 5)
    clipping_chance: float = 0.05
    clipping_level: Range = (0.03, 0.6)
    gap_chance: float = 0.1  # of digital silence somewhere


def _filter(coarse: Array) -> Array:
    return np.repeat(coarse.astype(np.float32), _CURVE_STEP)[: len(_HZ)]


def _samples_at(speed: Range, rng: np.random.Generator) -> int:
    """How many fill a span at a random speed."""
    return int(fft.next_fast_len(int(_SPAN * np.exp(rng.uniform(*np.log(speed)))), real=True))


@dataclass(frozen=True)
class SoundscapeMixer:
    pool: SoundPool
    settings: Soundscape

    def clips(self, rooms: Rooms, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """``(clips, FRAMES, 2, FRAME_LENGTH)``, and each frame's label: 1, 0 or NaN."""
        responses = rooms.responses[rng.integers(len(rooms), size=_PLACES)]
        places = fft.rfft(responses.astype(np.float32), _SPAN)
        clips = [self._clip(places, rooms.spacing_m, rng) for _ in range(count)]
        frames, labels = zip(*clips, strict=True)
        return np.stack(frames), np.stack(labels)

    def _clip(
        self, places: Array, spacing_m: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        settings, spoken = self.settings, np.zeros(_SPAN // BLOCK, bool)
        talkers = (rng.random() < settings.talker_chance) * (
            1 + (rng.random() < settings.second_talker_chance)
        )
        sounds = (
            rng.random() < (settings.sound_chance if talkers else settings.lone_sound_chance)
        ) * (1 + (rng.random() < settings.second_sound_chance))
        spectra = self._background(spacing_m, rng)
        for number in range(talkers):
            voice, blocks = self._voice(rng)
            level = random_gain(settings.second_talker_db, rng) if number else 1
            spectra += self._heard(voice * level, places, rng)
            spoken |= blocks
        for _ in range(sounds):
            sound = self._part_time(self._sound(rng), rng) * random_gain(settings.sound_db, rng)
            spectra += self._heard(sound, places, rng)
        audio = self._recorded(spectra, rng)

        starts = TAPS + (np.arange(FRAMES) * FRAME_LENGTH * rng.uniform(*settings.pace)).astype(int)
        frames = sliding_window_view(audio, FRAME_LENGTH, axis=1)[:, starts].swapaxes(0, 1)
        return frames, _labels(spoken, starts) * frames.any(axis=(1, 2))

    def _voice(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Speech to be played over a span, and which of that span's blocks have talking."""
        settings = self.settings
        speed = settings.child_speed if rng.random() < settings.child_chance else settings.speed
        voice = self._part_time(self.pool.speech(_samples_at(speed, rng), rng), rng)
        blocks = talking(voice, _LOUD_SPEECH_POWER)
        return voice, blocks[np.arange(_SPAN // BLOCK) * len(blocks) // (_SPAN // BLOCK)]

    def _sound(self, rng: np.random.Generator) -> Array:
        samples, library = _samples_at(self.settings.sound_speed, rng), self.pool.library
        if library and rng.random() < self.settings.library_chance:
            return library.excerpt(samples, rng)
        return np.resize(self.pool.interferer(rng), samples)

    def _part_time(self, source: Array, rng: np.random.Generator) -> Array:
        if rng.random() >= self.settings.part_time_chance:
            return source
        edges = np.sort(rng.uniform(0, len(source), 2))
        corners = np.add.outer(edges, [0, _FADE]).ravel()
        gate = np.interp(np.arange(len(source)), corners, [0, 1, 1, 0]).astype(np.float32)
        return np.asarray(source * (gate if rng.integers(2) else 1 - gate))

    def _heard(self, source: Array, places: Array, rng: np.random.Generator) -> Array:
        """Its spectra at the microphones, with about the power that it had."""
        spectrum = resampled(source, _SPAN)
        power = np.vdot(spectrum, spectrum).real
        curve = noises.smooth_curve(_COARSE_HZ, int(rng.integers(4, 14)), rng)
        spectrum *= _filter(np.exp(rng.uniform(*self.settings.timbre_nepers) * curve))
        spectrum *= np.sqrt(power / (np.vdot(spectrum, spectrum).real + 1e-20))
        return np.asarray(spectrum * places[rng.integers(len(places))])

    def _background(self, spacing_m: float, rng: np.random.Generator) -> Array:
        settings = self.settings
        buried = rng.random() < settings.buried_chance
        level = random_gain(settings.buried_db if buried else settings.background_db, rng)
        white = self.pool.white(2, rng, 2 * len(_HZ)).view(np.complex64)
        spectra = white * np.float32(level * np.sqrt(_SPAN / 2))
        if rng.random() < settings.white_chance:
            return np.asarray(spectra)
        # Coloured noise hides more of the speech than white noise does.
        return diffuse(spectra * _filter(noises.colour(_COARSE_HZ, rng) / 2), _HZ, spacing_m)

    def _recorded(self, spectra: Array, rng: np.random.Generator) -> Array:
        settings = self.settings
        if rng.random() < settings.low_pass_chance:
            cut_off_hz = rng.uniform(*settings.low_pass_hz)
            slope_hz = cut_off_hz * rng.uniform(0.03, 0.3)
            spectra *= _filter(np.clip((cut_off_hz - _COARSE_HZ) / slope_hz, 0, 1) ** 2)
        if rng.random() < settings.high_pass_chance:
            spectra *= _filter(np.minimum(_COARSE_HZ / rng.uniform(*settings.high_pass_hz), 1) ** 4)
        audio: Array = fft.irfft(spectra)
        if rng.random() < settings.electrical_chance:
            shared = self.pool.electrical(rng) if rng.integers(2) else self.pool.hum(rng)
            audio += np.resize(shared, _SPAN) * random_gain(settings.electrical_db, rng)
        if rng.random() < settings.clipping_chance:
            limit = np.float32(np.abs(audio).max() * rng.uniform(*settings.clipping_level))
            audio = np.clip(audio, -limit, limit)
        if rng.random() < settings.gap_chance:
            audio[:, rng.integers(_SPAN) :][:, : int(np.exp(rng.uniform(5, 10)))] = 0
        return audio


def _labels(spoken: Array, starts: Array) -> Array:
    """Of the frames at these samples, from the blocks that have talking."""
    blocks = FRAME_LENGTH // BLOCK
    first = (starts + BLOCK // 2) // BLOCK
    share = sliding_window_view(spoken, blocks)[first].mean(axis=1)
    lately = sliding_window_view(spoken, (_TAIL + 1) * blocks)[first - _TAIL * blocks].any(axis=1)
    return np.select([share > 2 / 3, lately], [1.0, np.nan], 0)
