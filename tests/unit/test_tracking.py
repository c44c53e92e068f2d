from itertools import product

import numpy as np
import pytest

from pgcc.tracking.drift import Drift
from pgcc.tracking.motion import Motion
from pgcc.tracking.posterior import consensus, location
from pgcc.tracking.tracker import Tracker

KERNELS = [np.array([0.1, 0.8, 0.1], "f4"), np.array([0, 0.3, 0.7], "f4")]
GAITS, CHANGES = np.array([0.7, 0.3]), np.array([[0.9, 0.1], [0.4, 0.6]])
MOTION = Motion(np.array([0.2, 0.5, 0.3]), 0.1, Drift(KERNELS, 3), GAITS, CHANGES)


def test_filter_and_smoother_equal_a_sum_over_all_paths():
    scores = np.random.default_rng(0).normal(size=(4, 3))
    drifts = [sum(p * np.eye(3, k=k) for k, p in enumerate(each, -1)) for each in KERNELS]
    start = np.outer(GAITS, MOTION.prior).ravel()
    step = 0.9 * np.einsum("ab,bij->aibj", CHANGES, drifts).reshape(6, 6) + 0.1 * start
    posterior = np.zeros_like(scores)
    for path in product(range(6), repeat=4):
        chance, points = (start @ step)[path[0]] * step[path[:-1], path[1:]].prod(), np.mod(path, 3)
        posterior[range(4), points] += chance * np.exp(scores[range(4), points].sum())
    posterior /= posterior.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(
        Tracker(MOTION, "offline").push(scores, last=True), posterior, atol=1e-5
    )
    np.testing.assert_allclose(Tracker(MOTION, "causal").push(scores)[-1], posterior[-1], atol=1e-5)


def test_a_ring_drifts_across_north_and_backward_is_the_transpose():
    layers, rng = np.array([[0.9, 0.1], [0.1, 0.9]], "f4"), np.random.default_rng(0)
    drift = Drift(KERNELS, 8, circular=True, layers=layers)
    forward, backward = drift.mover(), drift.mover(backward=True)
    walked = forward(np.tile(np.eye(16)[7], (2, 1)))[1].reshape(2, 8)
    np.testing.assert_allclose(walked, np.outer(layers[0], [0.7, 0, 0, 0, 0, 0, 0, 0.3]), atol=1e-6)
    one, other = rng.random((2, 2, 16))
    assert np.vdot(forward(one), other) == pytest.approx(np.vdot(one, backward(other)))


def test_offline_chunks_are_bounded_and_do_not_depend_on_the_pushes():
    scores = np.random.default_rng(0).normal(size=(3000, 3))
    tracker = Tracker(MOTION, "offline")
    early = np.concatenate([tracker.push(part) for part in np.array_split(scores, 41)])
    assert len(early) > 1900
    pieces = np.concatenate([early, tracker.push(scores[:0], last=True)])
    np.testing.assert_array_equal(pieces, Tracker(MOTION, "offline").push(scores, last=True))


@pytest.mark.parametrize("width", [0.2, 1, 3])
def test_a_peak_of_any_width_is_placed_between_the_grid_points(width):
    posterior = np.exp(-0.5 * ((np.arange(41) - 20.3) / width) ** 2)[None]
    assert location(posterior / posterior.sum()) == pytest.approx(20.3, abs=0.02)


def test_consensus_picks_one_talker_also_across_north():
    values = np.array([359, 0.5, 1, 358, 0, 90, 91, 92])
    frame, near = consensus(values, np.ones(8), 6, circular=True)
    assert (values[frame], near.sum()) == (0, 5)


@pytest.mark.parametrize("circular", [False, True])
def test_a_line_of_several_blocks_drifts_as_by_a_convolution(circular):
    belief = np.random.default_rng(0).random((2, 77), "f4")
    padded = np.pad(belief, [(0, 0), (1, 1)], "wrap" if circular else "constant")
    wanted = [
        np.convolve(row, kernel, "valid") for row, kernel in zip(padded, KERNELS, strict=True)
    ]
    moved = Drift(KERNELS, 77, circular=circular).mover()(belief)
    np.testing.assert_allclose(moved, wanted, atol=1e-6)
