"""How pgcc says no."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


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
                warnings.warn(message, SignalWarning, stacklevel=2)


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
