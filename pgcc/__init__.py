"""Where a talker is, from two or more microphones."""

from pgcc.api import ArrayStream, Stream, TalkerStream, estimate, locate, talkers
from pgcc.errors import InputError, SignalWarning
from pgcc.geometry.body import Sphere
from pgcc.geometry.mic_array import MicArray
from pgcc.results import Bearings, Talkers, Track

__version__ = "0.2.0"
__all__ = [
    "ArrayStream",
    "Bearings",
    "InputError",
    "MicArray",
    "SignalWarning",
    "Sphere",
    "Stream",
    "TalkerStream",
    "Talkers",
    "Track",
    "estimate",
    "locate",
    "talkers",
]
