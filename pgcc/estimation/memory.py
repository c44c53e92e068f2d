"""Spares an analysis the cost of getting the same memory from the system again in every step."""

from functools import cache

import numpy as np

_BLOCK_BYTES = 30 << 20  # glibc learns from blocks of up to 32 MB


@cache
def keep_freed_memory() -> None:
    """glibc keeps freed memory up to twice the largest block that it has seen freed. In a new
    process that is less than a step's arrays, whose page faults then take a third of gcc-phat's
    time. This block is never written to, so it takes no memory itself."""
    np.empty(_BLOCK_BYTES, np.uint8)
