"""Bytes that arrive over time, as a file."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Pipe(io.RawIOBase):
    """Each read gives what has arrived, and waits only if nothing has.

    The waiting happens here and not in a decoder, so that Python can handle signals meanwhile.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._put_back = b""
        self._seen: list[bytes] | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._put_back[: len(buffer)] or os.read(self._descriptor, len(buffer))
        self._put_back = self._put_back[len(data) :]
        if self._seen is not None:
            self._seen.append(data)
        buffer[: len(data)] = data
        return len(data)

    @contextmanager
    def looking_ahead(self) -> Iterator[None]:
        """What is read inside will be read again afterwards."""
        self._seen = []
        try:
            yield
        finally:
            self._put_back, self._seen = b"".join(self._seen) + self._put_back, None


@contextmanager
def looking_ahead(file: io.RawIOBase) -> Iterator[None]:
    """Leave a file or a `Pipe` where it was."""
    if isinstance(file, Pipe):
        with file.looking_ahead():
            yield
    else:
        position = file.tell()
        yield
        file.seek(position)


def read_exactly(file: io.RawIOBase, count: int) -> bytes:
    """Fewer bytes only at the end of the input."""
    data = bytearray()
    while len(data) < count and (more := file.read(min(count - len(data), 1 << 16))):
        data += more
    return bytes(data)


def peek(file: io.RawIOBase, count: int) -> bytes:
    with looking_ahead(file):
        return read_exactly(file, count)
