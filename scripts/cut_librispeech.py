"""Rebuild the corpus of the published figures from LibriSpeech's train-clean-100.

python scripts/cut_librispeech.py LibriSpeech/train-clean-100 data/librispeech
"""

import argparse
import hashlib
import sys
from pathlib import Path

import soundfile

# A line an utterance: its name, a checksum of the samples used, and its pieces' lengths.
CUTS = Path(__file__).with_name("librispeech-cuts.txt")


def cut(source: Path, target: Path, cuts: Path = CUTS) -> None:
    files = {path.stem: path for path in source.rglob("*.flac")}
    for name, checksum, *lengths in map(str.split, cuts.read_text().splitlines()):
        if name not in files:
            sys.exit(f"error: {source} has no {name}.flac; it must hold train-clean-100")
        samples, rate = soundfile.read(files[name], sum(map(int, lengths)), dtype="int16")
        if not hashlib.sha256(samples.astype("<i2").tobytes()).hexdigest().startswith(checksum):
            sys.exit(f"error: {files[name]} does not have the expected samples")
        folder = target / name.partition("-")[0]
        folder.mkdir(parents=True, exist_ok=True)
        for number, length in enumerate(map(int, lengths), 1):
            soundfile.write(folder / f"{name}_{number:02}.flac", samples[:length], rate)
            samples = samples[length:]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    cut(**vars(parser.parse_args()))
