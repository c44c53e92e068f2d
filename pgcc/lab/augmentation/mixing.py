"""Training clips mixed from speech, the bank of rooms, noise and imperfect microphones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import FRAME_LENGTH, SPEED_OF_SOUND
from pgcc.lab.augmentation import obstacles
from pgcc.lab.augmentation.bank import Rooms
from pgcc.lab.augmentation.microphones import through_microphones
from pgcc.lab.augmentation.pool import SoundPool
from pgcc.lab.augmentation.recorded import RecordedNoise
from pgcc.lab.augmentation.settings import Augmentation
from pgcc.lab.augmentation.signals import (
    CLIP,
    CLIP_HZ,
    FRAMES,
    SPAN,
    frame_db,
    gain,
    in_room,
    random_gain,
    resampled,
)
from pgcc.lab.augmentation.wiring import through_wiring, with_dead_channel
from pgcc.lab.rooms.acoustics import LEAD, diffuse

_EARLY_TAPS = 256


@dataclass(frozen=True)
class Clips:
    """Clips of talkers who keep still, heard by pairs of one stated spacing."""

    frames: Array  # (clips x FRAMES, 2, FRAME_LENGTH)
    tdoa_s: Array  # (clips,): NaN where there is no talker to place
    speech: Array  # (clips x FRAMES,): 1, 0, or NaN where it is too faint to call
    spacing_m: float
    second_tdoa_s: Array | None = None  # (clips,): of a second talker, or NaN
    second_share: Array | None = None  # (clips x FRAMES,): how much of each frame is theirs


class _Clip(NamedTuple):
    audio: Array  # (2, CLIP)
    tdoa_s: float
    speech: Array
    second_tdoa_s: float
    second_share: Array


@dataclass(frozen=True)
class Mixer:
    """It keeps no state: clips depend only on the generator that is passed in."""

    pool: SoundPool
    settings: Augmentation
    recorded: RecordedNoise | None = None

    def clips(
        self, rooms: Rooms, count: int, rng: np.random.Generator, stretch: float = 1
    ) -> Clips:
        """Each in another of the rooms, as far as they go. Their delays are ``stretch`` times what
        the stated spacing gives."""
        chosen = rng.choice(len(rooms), count, replace=count > len(rooms))
        clips = [self._clip(rooms, room, stretch > 1, rng) for room in chosen]
        audio, tdoa_s, speech, second_tdoa_s, second_share = zip(*clips, strict=True)
        return Clips(
            frames=split_frames(np.concatenate(audio, axis=1).T, FRAME_LENGTH),
            tdoa_s=np.array(tdoa_s),
            speech=np.concatenate(speech),
            spacing_m=rooms.spacing_m / stretch,
            second_tdoa_s=np.array(second_tdoa_s),
            second_share=np.concatenate(second_share),
        )

    def _clip(self, rooms: Rooms, room: int, stretched: bool, rng: np.random.Generator) -> _Clip:
        noise, ambient = self._noise(rooms, room, rng)
        if noise.std() > gain(-self.settings.noise.far_below_snr_db):
            room = max(room, _another(rooms, room, rng), key=lambda each: _echoes(rooms, each))
        nobody = _Clip(noise, np.nan, np.zeros(FRAMES), np.nan, np.zeros(FRAMES))
        if ambient and rng.random() < self.settings.noise.no_talker_chance:
            clip = nobody
        else:
            clip = self._talkers(rooms, room, stretched, noise, rng)

        audio, microphones = clip.audio, self.settings.microphones
        if rng.random() < (microphones.ambient_chance if ambient else microphones.white_chance):
            audio = through_microphones(audio, self.pool, microphones, rng)
        if ambient and rng.random() < self.settings.faults.dead_channel_chance:
            # One microphone cannot place a talker, so the pair must report none.
            audio, clip = with_dead_channel(audio, self.pool, rng), nobody
        return clip._replace(audio=through_wiring(audio, self.pool, self.settings.faults, rng))

    def _talkers(
        self, rooms: Rooms, room: int, stretched: bool, noise: Array, rng: np.random.Generator
    ) -> _Clip:
        voice, second_tdoa_s, second_share = self.settings.voice, np.nan, np.zeros(FRAMES)
        body = self._has_body(stretched, noise, rng)
        wet, dry_db = self._talker(self._response(rooms, room, body, rng), rng)
        if rng.random() < voice.overlap_chance:
            other, level_db = _another(rooms, room, rng), rng.uniform(*voice.overlap_db)
            second, second_db = self._talker(self._response(rooms, other, body, rng), rng)
            # By amplitude, since the quieter voice still has cells of its own.
            second_share = 1 / (1 + 10 ** ((dry_db - second_db - level_db) / 20))
            wet, dry_db = wet + second * gain(level_db), np.maximum(dry_db, second_db + level_db)
            second_tdoa_s = rooms.tdoa_s[other]
        speech = self._labels(dry_db, frame_db(wet[0]), frame_db(noise[0]))
        return _Clip(wet + noise, rooms.tdoa_s[room], speech, second_tdoa_s, second_share)

    def _has_body(self, stretched: bool, noise: Array, rng: np.random.Generator) -> bool:
        """Noise would hide its shadow, and the network would then distrust all bass in noise."""
        settings = self.settings.obstacles
        chance = settings.body_chance if stretched else settings.stated_body_chance
        return bool(rng.random() < chance and noise.std() < gain(-settings.body_above_snr_db))

    def _response(self, rooms: Rooms, room: int, body: bool, rng: np.random.Generator) -> Array:
        settings = self.settings.obstacles
        response, tdoa_s = rooms.responses[room], rooms.tdoa_s[room]
        if body:
            longest_s = rooms.spacing_m / SPEED_OF_SOUND
            response = obstacles.on_body(response, tdoa_s, longest_s, settings, rng)
        if rng.random() < settings.reflection_chance:
            from_tdoa_s = rooms.tdoa_s[_another(rooms, room, rng)]
            response = obstacles.reflected(response, tdoa_s, from_tdoa_s, settings, rng)
        if rng.random() < settings.blocked_chance:
            response = obstacles.blocked(response, tdoa_s, settings, rng)
        return np.asarray(response)

    def _talker(self, response: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Speech at the microphones, and each frame's level before the room."""
        voice = self.settings.voice
        spectrum = resampled(self.pool.speech(round(SPAN * rng.choice(voice.speeds)), rng), SPAN)
        dry_db = frame_db(fft.irfft(spectrum)[-CLIP - LEAD : -LEAD])  # the direct sound is late
        if rng.random() < voice.timbre_chance:
            spectrum *= self.pool.timbre(rng)
        return in_room(spectrum, response), dry_db

    def _noise(self, rooms: Rooms, room: int, rng: np.random.Generator) -> tuple[Array, bool]:
        """Noise at a random level, and whether it is ambient and not white."""
        settings = self.settings.noise
        snr_db, noise = self._snr_db(rng), self.pool.white(2, rng)
        elsewhere = rooms.responses[_another(rooms, room, rng)]
        if self.recorded and rng.random() < settings.recorded_chance:
            noise = noise * random_gain(settings.sensor_noise_db, rng)
            noise += self.recorded.at_pair(CLIP, elsewhere, rng)
            snr_db = max(snr_db, rng.uniform(*settings.lowest_interferer_snr_db))
            return noise * gain(-snr_db), True
        ambient = rng.random() < settings.ambient_chance
        if ambient:
            noise = self._background(noise, rooms.spacing_m, rng)
            if rng.random() < settings.interferer_chance:
                noise = noise * random_gain(settings.background_db, rng)
                noise += in_room(self._interferer(rng), elsewhere)
                snr_db = max(snr_db, rng.uniform(*settings.lowest_interferer_snr_db))
                if rng.random() < settings.rival_chance:
                    snr_db = rng.uniform(*settings.rival_snr_db)
        return noise * gain(-snr_db), ambient

    def _interferer(self, rng: np.random.Generator) -> Array:
        """Its spectrum over a span."""
        settings, library = self.settings.noise, self.pool.library
        if library and rng.random() < settings.library_chance:
            sound = library.excerpt(round(SPAN * rng.choice(settings.library_speeds)), rng)
            return np.asarray(resampled(sound, SPAN) * self.pool.timbre(rng))
        return resampled(self.pool.interferer(rng), SPAN)

    def _snr_db(self, rng: np.random.Generator) -> float:
        shares, ranges = zip(*self.settings.noise.snr_db, strict=True)
        return float(rng.uniform(*ranges[rng.choice(len(ranges), p=shares)]))

    def _background(self, white: Array, spacing_m: float, rng: np.random.Generator) -> Array:
        settings = self.settings.noise
        spectra = fft.rfft(white) * self.pool.colour(rng)
        if rng.random() < settings.diffuse_chance:
            spectra = diffuse(spectra, CLIP_HZ, spacing_m)
        sensor_noise = random_gain(settings.sensor_noise_db, rng) * self.pool.white(2, rng)
        return np.asarray(fft.irfft(spectra) + sensor_noise)

    def _labels(self, dry_db: Array, wet_db: Array, noise_db: Array) -> Array:
        limits = self.settings.labels
        audible = wet_db > noise_db + limits.speech_above_snr_db
        speech = (dry_db > limits.speech_above_dry_db) & audible
        pause = (dry_db < limits.pause_below_dry_db) & (wet_db < limits.pause_below_wet_db)
        return np.select([speech, pause], [1.0, 0.0], np.nan)


def _echoes(rooms: Rooms, room: int) -> float:
    """The share of a response's energy that comes after the direct sound and early reflections."""
    return float(np.square(rooms.responses[room, 0, _EARLY_TAPS:], dtype=np.float32).sum())


def _another(rooms: Rooms, room: int, rng: np.random.Generator) -> int:
    return (room + int(rng.integers(1, len(rooms)))) % len(rooms)
