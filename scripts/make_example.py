"""Make docs/example.flac and docs/meeting.flac: the bundled voices in simulated rooms.

python scripts/make_example.py
"""

from pathlib import Path

import numpy as np
import soundfile

from pgcc.geometry.array_file import load_array
from pgcc.geometry.vectors import unit_vectors
from pgcc.lab.data.corpus import audio_files, read_mono
from pgcc.lab.meetings import scenes
from pgcc.lab.meetings.rendering import Shoebox
from pgcc.lab.rooms import acoustics, placement
from pgcc.lab.rooms.room import Room
from pgcc.lab.simulation.rendering import convolve

RATE = 16_000
ROOM = Room(size_m=(5, 6, 2.7), array_m=(1, 3, 1.4), distance_m=(0, 9), speed_of_sound=343)
TALKERS = [("carlo", 30), ("carlo", 30), ("ivrvoice", -45)]  # degrees, at 1.5 m
# Each one's first and last azimuth, and the spans of frames in which they talk.
MEETING = {
    "carlo": ((40, 40), [(6, 62), (150, 200)]),
    "june": ((130, 130), [(48, 108)]),
    "ivrvoice": ((320, 200), [(92, 172)]),
}
FRAMES = 204


def pair() -> None:
    parts, mics_m = [], placement.microphones(ROOM, 0.2)
    for index, (speaker, angle_deg) in enumerate(TALKERS):
        angle = np.radians(angle_deg)
        source_m = ROOM.array_m + 1.5 * np.array([np.cos(angle), np.sin(angle), 0])
        (response,) = acoustics.responses(ROOM, source_m, mics_m, [0.4], RATE)
        speech = read_mono(audio_files(Path("data/speech", speaker))[index], RATE)
        parts.append(convolve(np.pad(speech / speech.std(), RATE // 4), response, 0))
    audio = np.concatenate(parts)
    audio += 0.1 * audio.std() * np.random.default_rng(0).standard_normal(audio.shape)  # 20 dB
    soundfile.write("docs/example.flac", audio / np.abs(audio).max() / 2, RATE)


def meeting() -> None:
    centre_m, rng, talkers = np.array([3, 2.6, 0.9]), np.random.default_rng(0), []
    room = Shoebox(np.array([6.5, 5, 2.8]), 0.4, centre_m + load_array("respeaker-4").centred_m)
    for speaker, (ends_deg, spans) in MEETING.items():
        said = [read_mono(path, RATE) for path in audio_files(Path("data/speech", speaker))[:9]]
        frames = np.arange(FRAMES)
        talks = np.any([(frames >= first) & (frames < end) for first, end in spans], axis=0)
        dry = np.zeros((FRAMES, 1024), np.float32)
        dry[talks] = np.resize(
            np.concatenate([each / each.std() for each in said]), dry[talks].shape
        )
        path_m = centre_m + 1.5 * unit_vectors(np.interp(frames, spans[0], ends_deg), 20)
        talkers.append(scenes.Talker(dry.ravel(), path_m))
    noise = 0.1 * rng.standard_normal((1024 * FRAMES, 4), np.float32)  # 20 dB
    soundfile.write("docs/meeting.flac", scenes.meeting(room, talkers, noise, rng).audio / 4, RATE)


if __name__ == "__main__":
    pair()
    meeting()
