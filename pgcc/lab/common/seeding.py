"""Randomness that depends on names, never on list positions or workers."""

import hashlib

import numpy as np


def number(*names: object) -> int:
    """A 63-bit number that stands for these names."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:8], "big") >> 1


def generator(*names: object) -> np.random.Generator:
    return np.random.default_rng(number(*names))
