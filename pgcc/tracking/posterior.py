"""Readout: from a posterior on a grid to one value and its spread."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pgcc._types import Array
from pgcc.geometry.vectors import wrapped

_NEIGHBOURS = np.array([-1, 0, 1])


class Belief(NamedTuple):
    posterior: Array  # (frames, *grid)
    least_spread: Array  # (frames,): in steps of the grid's last axis
    rival_side: Array  # (frames,): on which side of the answer a second peak lies; 0 for none
    lag: Array | None = None  # (frames,): the answer, from an estimator that gives its own


def location(posterior: Array, prior: Array | None = None) -> Array:
    """Each row's median, in grid steps.

    A mean would lean toward the middle and fall between two talkers; the highest point would be
    a wild guess when little is known. A peak too sharp for the grid is placed by the Gaussian
    through its three highest points, less the ``prior``, which need not be smooth.
    """
    rows, points = np.arange(len(posterior)), posterior.shape[1]
    below = posterior.cumsum(axis=1)
    middle = (below < 0.5).sum(axis=1)
    median = middle + 0.5 - (below[rows, middle] - 0.5) / posterior[rows, middle].astype(float)

    top = np.minimum(np.maximum(posterior.argmax(axis=1), 1), points - 2)
    around = posterior[rows[:, None], top[:, None] + _NEIGHBOURS].astype(float)
    likelihood = around if prior is None else around / prior[top[:, None] + _NEIGHBOURS]
    peak = top + _vertex(np.log(likelihood + 1e-300))
    sharpness = np.clip((around.sum(axis=1) - 0.8) / 0.15, 0, 1)
    return np.asarray(np.clip(median + sharpness * (peak - median), 0, points - 1))


def spread(posterior: Array, offsets: Array) -> Array:
    """The root mean square of ``(frames, points)`` offsets from the answer."""
    return np.asarray(np.sqrt(np.vecdot(posterior, offsets**2)))


def circular_location(posterior: Array) -> tuple[Array, Array]:
    """`location` and `spread` in degrees, on a circle that is cut open opposite the peak."""
    points = posterior.shape[1]
    start, step_deg = posterior.argmax(axis=1) - points // 2, 360 / points
    cut = windows(np.tile(posterior, 2), start % points, points)
    place = location(cut)
    width = spread(cut, np.arange(points) - place[:, None])
    return step_deg * (start + place) % 360 % 360, step_deg * width  # -1e-20 % 360 is 360


def windows(rows: Array, starts: Array, length: int) -> Array:
    """A stretch of each row."""
    return np.asarray(sliding_window_view(rows, length, axis=1)[np.arange(len(rows)), starts])


def summit(scores: Array, lags: Array) -> Array:
    """Where each row of ``(frames, lags)`` peaks, by the parabola through its highest points."""
    top = np.clip(scores.argmax(axis=1), 1, len(lags) - 2)
    offset = _vertex(np.take_along_axis(scores, top[:, None] + _NEIGHBOURS, axis=1))
    return np.asarray(lags[top] + (lags[1] - lags[0]) * offset)


def _vertex(triples: Array) -> Array:
    """The offset from the middle point, in steps, of the top of each row's parabola."""
    left, centre, right = triples.T
    bend = np.maximum(2 * centre - left - right, 1e-9)
    return np.asarray(np.clip((right - left) / (2 * bend), -1, 1))


def consensus(
    values: Array, spreads: Array, width: float, *, circular: bool = False
) -> tuple[int, Array]:
    """The frame with the value that most frames support, and which frames those are.

    With two talkers this is one of them, where a mean would lie between.
    """
    weights = 1 / (spreads + width / 4)
    ring = np.concatenate([values - 360, values, values + 360]) if circular else values
    order = np.argsort(ring)
    running = np.concatenate([[0], np.cumsum(np.resize(weights, len(ring))[order])])
    low, high = (np.searchsorted(ring[order], values + side) for side in (-width, width))
    centre = values[np.argmax(running[high] - running[low])]
    offsets = wrapped(values - centre) if circular else values - centre
    near = np.abs(offsets) <= 1.5 * width
    median = np.quantile(offsets[near], 0.5, weights=weights[near], method="inverted_cdf")
    return int(np.argmax(offsets == median)), near
