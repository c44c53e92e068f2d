"""Rebuild data/sounds. Needs Debian 12's apt-get and dpkg-deb, ffmpeg and fluidsynth.

python -m scripts.sounds ESC-10 data/sounds
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import soundfile

from pgcc._types import Array
from scripts.sounds import instruments
from scripts.sounds.instruments import RATE
from scripts.sounds.sources import SOURCES, UNHEARD_KINDS

_SUFFIXES = {".flac", ".g722", ".mp3", ".ogg", ".wav"}
_LONGEST_S = 120
_ESC_NAME = re.compile(r"([1-5])-(\d+)-[A-Z]")  # the fold, and the recording that it was cut from
_ESC_SPLITS = ("validation", *["train"] * 9)


def _picked(splits: tuple[str, ...], name: str) -> str:
    return splits[int(hashlib.sha256(name.encode()).hexdigest(), 16) % len(splits)]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


def _decoded(path: Path) -> Array:
    output = ["-t", str(_LONGEST_S), "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
    return np.frombuffer(
        subprocess.check_output(["ffmpeg", "-v", "fatal", "-i", path, *output]), "<f4"
    )


def _write(sound: Array, folder: Path, name: str) -> None:
    if sound.any():
        folder.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"{name}.flac", 0.9 * sound / np.abs(sound).max(), RATE)


def esc10(source: Path, target: Path) -> None:
    """``source`` has a folder for each kind, such as ``001 - Dog bark``."""
    files = [path for path in sorted(source.rglob("*")) if path.suffix in _SUFFIXES]
    clips = {path: match for path in files if (match := _ESC_NAME.fullmatch(path.stem))}
    if not clips:
        sys.exit(f"error: {source} has none of ESC-10's clips, which are named like 1-30226-A.ogg")
    for path, match in clips.items():
        (fold, recording), kind = match.groups(), _slug(path.parent.name.lstrip("0123456789"))
        split = "validation" if kind in UNHEARD_KINDS else _picked(_ESC_SPLITS, recording)
        kind = f"unheard-{kind}" if kind in UNHEARD_KINDS else kind
        _write(_decoded(path), target / ("test" if fold == "5" else split) / kind, path.stem)


def _unpacked(package: str, scratch: Path) -> list[Path]:
    """The package's files. 0 A.D. keeps its sounds in an archive."""
    folder = scratch / package
    folder.mkdir()
    subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder], check=True)
    for path in folder.rglob("public.zip"):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder, [n for n in archive.namelist() if n.startswith("audio/")])
    return sorted(path for path in folder.rglob("*") if path.is_file())


def debian(target: Path, scratch: Path) -> None:
    for package in sorted({source.package for source in SOURCES}):
        print(package, file=sys.stderr)
        files = [path for path in _unpacked(package, scratch) if path.suffix in _SUFFIXES]
        for source in (each for each in SOURCES if each.package == package):
            for path in (each for each in files if re.search(source.pattern, each.as_posix())):
                name = _slug(f"{package} {path.stem}")
                _write(_decoded(path), target / _picked(source.splits, name) / source.kind, name)
        shutil.rmtree(scratch / package)
    files = [path for package in instruments.PACKAGES for path in _unpacked(package, scratch)]
    fonts = [path for path in files if path.suffix == ".sf2"]
    for kind, name, sound in instruments.played(fonts, scratch):
        _write(sound, target / "train" / kind, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("esc10", type=Path, help="a copy of ESC-10")
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    for program in ("apt-get", "dpkg-deb", "ffmpeg", "fluidsynth"):
        if not shutil.which(program):
            sys.exit(f"error: this needs {program}, which is not installed")
    esc10(arguments.esc10, arguments.target)
    with tempfile.TemporaryDirectory() as scratch:
        debian(arguments.target, Path(scratch))


if __name__ == "__main__":
    main()
