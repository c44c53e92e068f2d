"""Training clips mixed from speech, the bank of rooms, noise and imperfect microphones."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from pgcc._types import Array
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import FRAME_LENGTH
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
    SPAN_HZ,
    frame_db,
    gain,
    random_gain,
)
from pgcc.lab.rooms.acoustics import LEAD, diffuse


@dataclass(frozen=True)
class Clips:
    """Clips of a talker who keeps still, heard by pairs of one spacing."""

    frames: Array  # (clips x FRAMES, 2, FRAME_LENGTH)
    tdoa_s: Array  # (clips,)
    speech: Array  # (clips x FRAMES,): 1, 0, or NaN where it is too faint to call
    spacing_m: float


@dataclass(frozen=True)
class Mixer:
    """It keeps no state: clips depend only on the generator that is passed in."""

    pool: SoundPool
    settings: Augmentation
    recorded: RecordedNoise | None = None

    def clips(self, rooms: Rooms, count: int, rng: np.random.Generator) -> Clips:
        """Each in another of the rooms, as far as they go."""
        chosen = rng.choice(len(rooms), count, replace=count > len(rooms))
        audio, speech = zip(*(self._clip(rooms, room, rng) for room in chosen), strict=True)
        frames = split_frames(np.concatenate(audio, axis=1).T, FRAME_LENGTH)
        return Clips(frames, rooms.tdoa_s[chosen], np.concatenate(speech), rooms.spacing_m)

    def _clip(self, rooms: Rooms, room: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Audio ``(2, CLIP)``, and each frame's speech label."""
        talker, dry_db = self._talker(rooms.responses[room], rng)
        noise, ambient = self._noise(rooms, room, rng)
        speech = self._labels(dry_db, frame_db(talker[0]), frame_db(noise[0]))
        if ambient and rng.random() < self.settings.noise.no_talker_chance:
            audio, speech = noise, np.zeros(FRAMES)
        else:
            audio = talker + noise

        microphones = self.settings.microphones
        if rng.random() < (microphones.ambient_chance if ambient else microphones.white_chance):
            audio = through_microphones(audio, self.pool, microphones, rng)
        if ambient and rng.random() < self.settings.faults.dead_channel_chance:
            # One microphone cannot place a talker, so the pair must report none.
            audio, speech = self._with_dead_channel(audio, rng), np.zeros(FRAMES)
        return self._with_electrical_faults(audio, rng), speech

    def _talker(self, response: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Speech at the microphones, and each frame's level before the room."""
        voice = self.settings.voice
        # Cutting or padding the spectrum resamples the speech to a span, which changes its speed.
        spectrum = fft.rfft(self.pool.speech(voice.speeds, rng))[: len(SPAN_HZ)]
        spectrum = np.pad(spectrum, (0, len(SPAN_HZ) - len(spectrum)))
        dry_db = frame_db(fft.irfft(spectrum)[-CLIP - LEAD : -LEAD])  # the direct sound is late
        if rng.random() < voice.timbre_chance:
            spectrum *= self.pool.timbre(rng)
        return _in_room(spectrum, response), dry_db

    def _noise(self, rooms: Rooms, room: int, rng: np.random.Generator) -> tuple[Array, bool]:
        """Noise at a random level, and whether it is ambient and not white."""
        settings = self.settings.noise
        snr_db, noise = self._snr_db(rng), self.pool.white(2, rng)
        if self.recorded and rng.random() < settings.recorded_chance:
            noise = noise * random_gain(settings.sensor_noise_db, rng)
            noise += self.recorded.at_pair(CLIP, _elsewhere(rooms, room, rng), rng)
            snr_db = max(snr_db, rng.uniform(*settings.lowest_interferer_snr_db))
            return noise * gain(-snr_db), True
        ambient = rng.random() < settings.ambient_chance
        if ambient:
            noise = self._background(noise, rooms.spacing_m, rng)
            if rng.random() < settings.interferer_chance:
                elsewhere = _elsewhere(rooms, room, rng)
                noise = noise * random_gain(settings.background_db, rng)
                noise += _in_room(fft.rfft(self.pool.interferer(rng)), elsewhere)
                snr_db = max(snr_db, rng.uniform(*settings.lowest_interferer_snr_db))
        return noise * gain(-snr_db), ambient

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

    def _with_dead_channel(self, audio: Array, rng: np.random.Generator) -> Array:
        """One channel has only hiss, as often white as coloured."""
        spectrum, colour = fft.rfft(self.pool.white(1, rng)[0]), self.pool.colour(rng)
        hiss = fft.irfft(spectrum * colour if rng.integers(2) else spectrum)
        audio = audio.copy()
        audio[rng.integers(2)] = hiss
        return audio

    def _with_electrical_faults(self, audio: Array, rng: np.random.Generator) -> Array:
        faults = self.settings.faults
        if rng.random() < faults.hum_chance:
            audio = audio + self.pool.hum(rng) * random_gain(faults.hum_db, rng)
        if rng.random() < faults.clipping_chance:
            limit = np.float32(np.abs(audio).max() * rng.uniform(*faults.clipping_level))
            audio = np.clip(audio, -limit, limit)
        return audio


def _elsewhere(rooms: Rooms, room: int, rng: np.random.Generator) -> Array:
    return np.asarray(rooms.responses[(room + int(rng.integers(1, len(rooms)))) % len(rooms)])


def _in_room(spectrum: Array, response: Array) -> Array:
    """A span's spectrum to a clip at the two microphones. What wraps around ends before it."""
    transfer = fft.rfft(response.astype(np.float32), SPAN)
    return np.asarray(fft.irfft(spectrum * transfer)[:, -CLIP:])
