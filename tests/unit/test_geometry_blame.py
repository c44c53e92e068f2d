"""Echoes and noise are not taken for a fault of a healthy array."""

import numpy as np
import pytest

import pgcc
from benchmarks.scenes import Scene, recorded, ring
from pgcc.diagnostics.geometry_monitor import GeometryMonitor
from pgcc.geometry.directions import directions_for
from pgcc.geometry.vectors import unit_vectors, wrapped
from tests.signals import RATE, speech

RING, LINE = ring(6, 0.046), np.outer([-0.06, -0.02, 0.02, 0.06], [1, 0, 0])
ARRIVALS = -RING @ unit_vectors(25) / 343 * RATE


def fit(arrivals, height):
    """Of one frame, in which each pair of the ring has one peak of this height."""
    mics, lags = pgcc.MicArray(RING), np.arange(-12, 12.1, 0.25)
    peaks = [np.exp(-((lags - arrivals[i] + arrivals[j]) ** 2)) for i, j in mics.pairs]
    scores = [height * peak[None] / (peak.max() - peak.mean()) for peak in peaks]
    monitor = GeometryMonitor(directions_for(mics, 343, RATE), mics.pairs, [lags] * len(peaks))
    return monitor.check(scores, np.ones((1, len(peaks)), bool), np.ones(1, bool))


@pytest.mark.parametrize(
    ("arrivals", "faint", "clear"),
    [(ARRIVALS[[0, 2, 1, 3, 4, 5]], 4, 5), (ARRIVALS + np.eye(6)[3] * 6, 7, 9)],
    ids=["swapped", "late"],
)
def test_only_clear_peaks_show_a_misfit(arrivals, faint, clear):
    assert not fit(arrivals, faint).misfit[0]
    assert fit(arrivals, clear).misfit[0]


@pytest.mark.parametrize(
    ("true", "height", "told"), [(1.15, 6, 1), (1.15, 12, 1.15), (1.4, 6, 1.4)]
)
def test_a_small_stretch_needs_clearer_peaks(true, height, told):
    assert fit(true * ARRIVALS, height).stretches == pytest.approx([told], abs=0.02)


@pytest.mark.filterwarnings("ignore::pgcc.SignalWarning")  # the result carries them
@pytest.mark.parametrize(
    ("mics_m", "azimuth_deg", "snr_db", "seed"),
    [(LINE, 92, 20, 199), (LINE, 88, 20, 262), (RING, 244, -3, 172)],
    ids=["broadside", "broadside-again", "one-pair-hears-an-echo"],
)
def test_a_far_talker_in_a_live_room(mics_m, azimuth_deg, snr_db, seed):
    scene = Scene.drawn(np.random.default_rng(seed), azimuth_deg, 2.5, 10, 0.7)
    noise = np.random.default_rng(seed)
    audio = recorded(speech()[: 2 * RATE], scene.in_free_air(mics_m), snr_db, noise)
    found = pgcc.locate(audio, sample_rate=RATE, mics_m=mics_m)
    assert abs(wrapped(found.summary()["azimuth_deg"] - azimuth_deg)) < 5
    assert not [warning for warning in found.warnings if "delay" in warning]
