"""What Ctrl-C and SIGTERM do."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from pgcc.errors import InputError

_ECHO_S = 1  # within this, a second signal is the same request: `timeout` sends each twice


class Terminated(BaseException):
    """To SIGTERM what `KeyboardInterrupt` is to Ctrl-C."""


def _abort(number: int) -> NoReturn:
    raise KeyboardInterrupt if number == signal.SIGINT else Terminated


@contextmanager
def _handled_by(handle: Callable[[int], None]) -> Iterator[None]:
    previous = {
        number: signal.signal(number, lambda number, _: handle(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def aborting() -> Iterator[None]:
    """Either signal raises, so that clean-up runs."""
    with _handled_by(_abort):
        yield


@contextmanager
def ending_standard_input() -> Iterator[Callable[[], bool]]:
    """Either signal ends the recording, whose summary and plot still follow. A later one aborts.

    Standard input becomes an empty file. That also frees a read that waits on a stalled pipe,
    since Python repeats the read once the signal is handled. The function that this gives tells
    whether that has happened.
    """
    first: tuple[int, float] | None = None

    def end_input(number: int) -> None:
        nonlocal first
        if first is None:
            first = number, time.monotonic()
            with open(os.devnull, "rb") as nothing:
                os.dup2(nothing.fileno(), sys.stdin.fileno())
        elif time.monotonic() - first[1] > _ECHO_S:
            _abort(number)

    with _handled_by(end_input):
        try:
            yield lambda: first is not None
        except InputError:
            if first:  # the input is too short, or cut off, only because it was stopped
                _abort(first[0])
            raise
