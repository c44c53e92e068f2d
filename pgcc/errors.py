"""How pgcc says no."""

import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_NOT_THE_USERS = ("pgcc", "contextlib")  # packages; the second is behind our decorators


class InputError(ValueError):
    """Audio, geometry or a setting that cannot be used. The message names the cause."""


class SignalWarning(UserWarning):
    """Well-formed audio that holds nothing to measure, or contradicts the stated geometry."""


class WarningLog:
    """Raises each warning once, and keeps it for the result."""

    def __init__(self) -> None:
        self.messages: tuple[str, ...] = ()

    def extend(self, messages: Iterable[str]) -> None:
        for message in messages:
            if message not in self.messages:
                self.messages += (message,)
                _warn(message)


def _warn(message: str) -> None:
    """Warn from the user's own line, and every time.

    `warnings.warn` shows a text once for each line of code, so in a loop over files it would
    report only the first of those that share a fault.
    """
    frame = inspect.currentframe()
    assert frame is not None
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_USERS:
        frame = frame.f_back
    module = frame.f_globals.get("__name__", "<unknown>")
    warnings.warn_explicit(message, SignalWarning, frame.f_code.co_filename, frame.f_lineno, module)


def cause_of(error: Exception) -> str:
    """An error as one line for the user."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def require(holds: object, fault: str) -> None:
    if not holds:
        raise InputError(fault)


@contextmanager
def blaming(subject: object) -> Iterator[None]:
    """Begin the message of an `InputError` with the file, key or item that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
