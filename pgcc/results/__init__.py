"""What estimation returns."""

from pgcc.results.series import Bearings, Series, Track
from pgcc.results.talkers import Talkers

__all__ = ["Bearings", "Series", "Talkers", "Track"]
