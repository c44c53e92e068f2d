"""What the command's files stand for: one recording, or a batch."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pgcc.errors import InputError, require
from pgcc.io.audio import open_recording
from pgcc.io.files import STANDARD_INPUT
from pgcc.io.raw import RawFormat

_RAW_SUFFIXES = ".raw .pcm"
_SUFFIXES = (
    ".wav .wave .bwf .rf64 .w64 .flac .aif .aiff .aifc .caf .au .snd .sph .wv .ogg .oga .opus "
    ".mp3 .aac .m4a .wma .mp4 .m4v .mov .3gp .webm .weba .mkv .mka .avi .mts .m2ts"
)


def batch_files(options: Namespace) -> list[str]:
    """The recordings of a batch; none if the files are one recording."""
    paths, raw = options.files, options.raw
    if STANDARD_INPUT in paths or options.side_by_side:
        return []
    if any(map(os.path.isdir, paths)):
        return [file for path in paths for file in _recordings_at(path, raw)]
    return paths if len(paths) > 1 and any(_has_channels(path, raw) for path in paths) else []


def _has_channels(path: str, raw: RawFormat | None) -> bool:
    """Whether it is a readable file of two or more. A look into a pipe would use it up."""
    if os.path.isfile(path):
        with suppress(InputError, OSError), open_recording(path, None, raw) as recording:
            return recording.channels > 1
    return False


def _recordings_at(path: str, raw: RawFormat | None) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    suffixes = _RAW_SUFFIXES if raw else _SUFFIXES
    files = [file for file in _files_under(path) if Path(file).suffix.lower() in suffixes.split()]
    require(files, f"the folder {path} has no file that ends in one of {suffixes}")
    return files


def _files_under(folder: str) -> Iterator[str]:
    """In the order of their names, without hidden ones or those behind links to folders."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(entry.path)
        else:
            yield entry.path


def require_no_input(output: Path, options: Namespace) -> None:
    """Refuse to write over a file that the command reads, under whatever name or link."""
    for path in filter(None, [*options.files, options.array, options.method]):
        with suppress(OSError):  # one of the two does not exist
            source = sys.stdin.fileno() if path == STANDARD_INPUT else path
            require(
                not os.path.samestat(os.stat(source), output.stat()),
                f"{output} is an input, and would be overwritten; give the output another name",
            )
