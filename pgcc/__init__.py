"""Where a talker is, from two or more microphones."""

from pgcc.errors import InputError, SignalWarning
from pgcc.estimation.array import ArrayStream, locate
from pgcc.estimation.pair import Stream, estimate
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
