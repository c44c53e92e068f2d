"""Atomic writes, and HDF5 files that say what they are."""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from pgcc.errors import InputError

FORMAT_VERSION = 1


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A temporary name to write to, which becomes ``path`` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _DeferredErrorFile(io.FileIO):
    """Holds a write's error back, since HDF5 crashes the process on one, such as a full disk."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        left = memoryview(data).cast("B")
        size = len(left)
        try:
            while left and not self.error:
                left = left[super().write(left) :]
        except OSError as error:
            self.error = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = error
            return size or 0


@contextmanager
def create_hdf5(path: Path, kind: str, **attributes: Any) -> Iterator[h5py.File]:
    with atomic_write(path) as partial, _DeferredErrorFile(partial, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                file.attrs.update(kind=kind, format_version=FORMAT_VERSION, **attributes)
                yield file
        finally:
            if raw.error:
                raise OSError(raw.error.errno, raw.error.strerror, str(path))


def open_hdf5(path: Path, kind: str) -> h5py.File:
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        raise InputError(f"{path} is not a readable HDF5 file: {error}") from None
    found, version = file.attrs.get("kind"), file.attrs.get("format_version")
    if (found, version) != (kind, FORMAT_VERSION):
        file.close()
        raise InputError(
            f"{path} holds {found} in format version {version}; "
            f"this pgcc reads {kind} in format version {FORMAT_VERSION}"
        )
    return file
