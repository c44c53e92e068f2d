"""How pgcc says no."""


class InputError(ValueError):
    """Audio, geometry or a setting that cannot be used. The message names the cause."""


class SignalWarning(UserWarning):
    """Well-formed audio that holds nothing to measure, or contradicts the stated geometry."""
