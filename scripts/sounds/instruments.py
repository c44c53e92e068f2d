"""Random tunes on every voice of the Fluid sound font: recorded music has few lone instruments."""

import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from pgcc._types import Array

PACKAGES = ("fluid-soundfont-gm", "fluid-soundfont-gs")
RATE = 16_000
_TUNE_MS, _REST_MS = 20_000, 2000
# (bank, program): General MIDI's instruments, and then its effects with their variations.
_INSTRUMENTS = [(0, program) for program in range(120)]
_VARIATIONS = {120: 3, 121: 2, 122: 6, 123: 4, 124: 6, 125: 9, 126: 6, 127: 4}
_EFFECTS = [(bank, program) for program, banks in _VARIATIONS.items() for bank in range(banks)]
_NOTE_ON, _NOTE_OFF, _CONTROL, _PROGRAM, _BEND = 0x90, 0x80, 0xB0, 0xC0, 0xE0
_BANK, _VIBRATO, _SOUND_OFF = 0, 1, 120

Event = tuple[int, tuple[int, ...]]  # a time in ms, and a MIDI message


def _tune(is_effect: bool, rng: np.random.Generator) -> Iterator[Event]:
    """Phrases, each with its own pace, register and vibrato. Some notes slide into tune."""
    now = 0
    while now < _TUNE_MS:
        note = int(rng.integers(52, 69) if is_effect else rng.integers(43, 82))
        beat_ms = rng.uniform(400, 1200) if is_effect else np.exp(rng.uniform(4.5, 6.3))
        yield now, (_CONTROL, _VIBRATO, rng.choice([0, 0, 50, 127]))
        for _ in range(rng.integers(2, 10)):
            note = int(np.clip(note + rng.integers(-4, 5), 36, 92))
            lasts = int(beat_ms * rng.choice([1, 1, 1, 2, 3]))
            slide = rng.choice([0, 0, 0, -63, 63])
            for step in range(9):
                yield now + step * lasts // 16, (_BEND, 0, 64 + slide * (8 - step) // 8)
            yield now, (_NOTE_ON, note, int(rng.integers(60, 128)))
            yield now + int(lasts * rng.uniform(0.6, 1)), (_NOTE_OFF, note, 0)
            now += lasts
        now += int(rng.integers(0, 400))


def _midi(voices: list[tuple[int, int]]) -> bytes:
    """A file with a tune for each voice in turn, at a tick a millisecond."""
    events: list[Event] = []
    for index, (bank, program) in enumerate(voices):
        tune = _tune((bank, program) in _EFFECTS, np.random.default_rng([bank, program]))
        start = index * (_TUNE_MS + _REST_MS)
        events += [(start, (_CONTROL, _BANK, bank)), (start, (_PROGRAM, program))]
        events += [(start + ms, each) for ms, each in tune if ms < _TUNE_MS]
        events += [(start + _TUNE_MS + _REST_MS - 1, (_CONTROL, _SOUND_OFF, 0))]
    track, before = bytearray(), 0
    for ms, message in sorted(events, key=lambda event: event[0]):
        track += bytes([0x80 | (ms - before) >> 7, (ms - before) & 0x7F, *message])
        before = ms
    track += b"\x00\xff\x2f\x00"
    return b"MThd" + struct.pack(">IHHH4sI", 6, 0, 1, 500, b"MTrk", len(track)) + track


def played(fonts: list[Path], scratch: Path) -> Iterator[tuple[str, str, Array]]:
    """Each voice's kind, name and sound."""
    voices, tunes, audio = _INSTRUMENTS + _EFFECTS, scratch / "tunes.mid", scratch / "tunes.wav"
    tunes.write_bytes(_midi(voices))
    options = ["-niq", "-R0", "-C0", f"-r{RATE}", "-Ofloat", "-F", str(audio)]
    subprocess.run(["fluidsynth", *options, *fonts, tunes], check=True, capture_output=True)
    for index, (bank, program) in enumerate(voices):
        start = index * (_TUNE_MS + _REST_MS) * RATE // 1000
        sound, _ = soundfile.read(audio, _TUNE_MS * RATE // 1000, start)
        kind = "effects" if (bank, program) in _EFFECTS else "instruments"
        yield kind, f"fluid-{program:03}-{bank}", sound.mean(axis=1)
