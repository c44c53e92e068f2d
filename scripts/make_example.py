"""Make docs/example.flac: two of the bundled voices in turn, in a simulated room.

python scripts/make_example.py
"""

from pathlib import Path

import numpy as np
import soundfile

from pgcc.lab.data.corpus import audio_files, read_mono
from pgcc.lab.rooms import acoustics, placement
from pgcc.lab.rooms.room import Room
from pgcc.lab.simulation.rendering import convolve

RATE = 16_000
ROOM = Room(size_m=(5, 6, 2.7), array_m=(1, 3, 1.4), distance_m=(0, 9), speed_of_sound=343)
TALKERS = [("carlo", 30), ("carlo", 30), ("ivrvoice", -45)]  # degrees, at 1.5 m


def main() -> None:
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


if __name__ == "__main__":
    main()
