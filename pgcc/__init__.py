"""Where a talker is, from two or more microphones."""

from pgcc.api import ArrayStream, Stream, estimate, locate
from pgcc.errors import InputError, SignalWarning
from pgcc.geometry.body import Sphere
from pgcc.geometry.mic_array import MicArray
from pgcc.results import Bearings, Track

__version__ = "0.2.0"
__all__ = [
    "ArrayStream",
    "Bearings",
    "InputError",
    "MicArray",
    "SignalWarning",
    "Sphere",
    "Stream",
    "Track",
    "estimate",
    "locate",
]
