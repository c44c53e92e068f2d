"""Rebuild data/speech from Debian's Asterisk prompts. Needs apt-get, dpkg-deb and ffmpeg.

python scripts/bundle_speech.py data/speech
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile

# Language: (speaker, clips). One person recorded both English and Spanish.
VOICES = {
    "en": ("allison", 35),
    "es": ("allison", 35),
    "fr": ("june", 70),
    "it": ("carlo", 70),
    "ru": ("ivrvoice", 70),
}
G722_BYTES_PER_S = 8000
NOT_SPEECH = re.compile(r"silence|beep|tone|monkeys|confbridge-(join|leave)")


def prompts(language: str, scratch: Path) -> list[Path]:
    """The spoken prompts of 1.5 to 3.4 s, in an order that depends on their names alone."""
    package = f"asterisk-core-sounds-{language}-g722"
    subprocess.run(["apt-get", "download", package], cwd=scratch, check=True)
    subprocess.run(["dpkg-deb", "-x", next(scratch.glob("*.deb")), scratch], check=True)
    spoken = [
        path
        for path in scratch.glob("usr/share/asterisk/sounds/*/*.g722")
        if 1.5 <= path.stat().st_size / G722_BYTES_PER_S <= 3.4 and not NOT_SPEECH.search(path.stem)
    ]
    return sorted(spoken, key=lambda path: hashlib.sha256(path.name.encode()).digest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path)
    target = parser.parse_args().target
    for language, (speaker, count) in VOICES.items():
        (target / speaker).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            for path in prompts(language, Path(scratch))[:count]:
                decode = [
                    "ffmpeg",
                    "-v",
                    "error",
                    "-f",
                    "g722",
                    "-i",
                    str(path),
                    "-f",
                    "s16le",
                    "-",
                ]
                samples = np.frombuffer(subprocess.check_output(decode), "<i2")
                soundfile.write(target / speaker / f"{language}-{path.stem}.flac", samples, 16_000)


if __name__ == "__main__":
    main()
