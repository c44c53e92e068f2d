"""Hashes of input files, read through symbolic links, which DVC does not follow into folders."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pgcc.lab.common.storage import sha256, write_text

_SETTLED_NS = 2 * 10**9  # a file's times are coarse, so a fresh one may change again unnoticed


class Fingerprints:
    """Remembers each file's hash by its size and times, so that a large corpus is read once."""

    def __init__(self, cache: Path) -> None:
        self._cache, self._known = cache, dict[str, list[str]]()
        with suppress(OSError, TypeError, ValueError):  # a lost cache only costs time
            self._known = dict(json.loads(cache.read_bytes()))
        self._seen: dict[str, list[str]] = {}

    def of(self, folder: Path, files: Iterable[Path]) -> str:
        """One SHA-256 for the names in ``folder`` and the contents of these files."""
        listing = sorted(
            (file.as_posix().removeprefix(f"{folder.as_posix()}/"), self.of_file(file))
            for file in set(files)
        )
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()

    def save(self) -> None:
        if self._seen != self._known:
            write_text(self._cache, json.dumps(self._seen))

    def of_file(self, file: Path) -> str:
        status, name = file.stat(), str(file.absolute())
        stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        known_stamp, digest = self._known.get(name, ["", ""])
        if known_stamp != stamp:
            digest = sha256(file)
        if time.time_ns() - status.st_ctime_ns > _SETTLED_NS:
            self._seen[name] = [stamp, digest]
        return digest
