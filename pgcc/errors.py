"""How pgcc says no."""

import warnings


class InputError(ValueError):
    """Audio, geometry or a setting that cannot be used. The message names the cause."""


class SignalWarning(UserWarning):
    """Well-formed audio that holds nothing to measure, or contradicts the stated geometry."""


def warn(message: str) -> None:
    warnings.warn(message, SignalWarning, stacklevel=2)


def require(holds: object, fault: str) -> None:
    if not holds:
        raise InputError(fault)
