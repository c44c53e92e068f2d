"""Which pairs of an array to listen to."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import TypeAlias

import numpy as np

from pgcc._types import Array
from pgcc.geometry.mic_array import MicArray

Mics: TypeAlias = tuple[int, int]  # two, by their places in the array
Pairs: TypeAlias = tuple[Mics, ...]

_MOST_PAIRS = 9
_WEAR = 1.4  # a pair is worth this much less for each use that its microphones already have
_SPARE_PAIRS = 3  # beyond those that connect the microphones, so that delays check each other


def incidence(pairs: Pairs, microphones: int) -> Array:
    """``(pairs, microphones)``: takes arrival times to each pair's delay."""
    first, second = np.array(pairs, int).reshape(-1, 2).T
    return np.asarray(np.eye(microphones)[first] - np.eye(microphones)[second])


def groups(pairs: Sequence[Mics], microphones: int) -> Array:
    """A number for each microphone, the same for those that the pairs connect."""
    group = np.arange(microphones)
    for first, second in pairs:
        group[group == group[second]] = group[first]
    return group


@lru_cache(maxsize=32)
def choose_pairs(
    mics: MicArray,
    live: Sequence[int],
    in_range: frozenset[Mics],
    most: int = _MOST_PAIRS,
) -> Pairs:
    """The pairs of ``live`` microphones whose spacing is ``in_range``.

    Of a large array it takes long ones that share out microphones and bearings. Where those leave
    the array in pieces, which could not tell a direction from its mirror image, others join them.
    """
    positions, count = mics.centred_m, len(mics)
    baselines = {(i, j): positions[j] - positions[i] for i, j in combinations(live, 2)}
    left = [pair for pair in baselines if pair in in_range]
    chosen: list[Mics] = []
    uses, coverage = np.zeros(count), np.eye(3) * np.ptp(positions, axis=0).max() ** 2

    def merit(pair: Mics) -> tuple[bool, float]:
        new_bearing = baselines[pair] @ np.linalg.solve(coverage, baselines[pair])
        worth = new_bearing / _WEAR ** uses[list(pair)].sum()
        return group[pair[0]] != group[pair[1]], round(worth, 9)

    while left and len(chosen) < max(most, len(live) - 1 + _SPARE_PAIRS):
        group = groups(chosen, count)
        left.remove(best := max(left, key=merit))
        chosen.append(best)
        uses[list(best)] += 1
        coverage += np.outer(baselines[best], baselines[best])

    for first, second in sorted(baselines, key=lambda pair: mics.spacing_m(*pair)):
        group = groups(chosen, count)
        if group[first] != group[second]:
            chosen.append((first, second))
    return tuple(sorted(chosen))
