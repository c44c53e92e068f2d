"""Where a talker is, from two or more microphones."""

from pgcc.array import ArrayStream, locate
from pgcc.errors import InputError, SignalWarning
from pgcc.pair import Stream, estimate
from pgcc.results import Bearings, Track

__version__ = "0.1.0"
__all__ = [
    "ArrayStream",
    "Bearings",
    "InputError",
    "SignalWarning",
    "Stream",
    "Track",
    "estimate",
    "locate",
]
