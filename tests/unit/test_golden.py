"""Every method's numbers, frame by frame, so that no estimate changes by accident.

After a change that is meant to move them: python -m tests.unit.test_golden
"""

from pathlib import Path

import numpy as np
import pytest
import soundfile

import pgcc
from tests.signals import METHODS, RATE, ROOT, from_direction

GOLDEN = Path(__file__).with_name("golden.npz")
TRIANGLE = [(0, 0), (0.08, 0), (0.03, 0.06)]


def pair(method):
    audio, rate = soundfile.read(ROOT / "docs/example.flac", start=3 * RATE, stop=7 * RATE)
    track = pgcc.estimate(audio, sample_rate=rate, spacing_m=0.2, method=method, gate=False)
    return np.stack([track.tdoa_s * RATE, track.std_s * RATE, track.active])


def array(method):
    audio = from_direction(TRIANGLE, 127, 20, snr_db=10)
    found = pgcc.locate(audio, sample_rate=RATE, mics_m=TRIANGLE, method=method, gate=False)
    return np.stack([found.azimuth_deg / 10, found.std_deg / 10, found.active])


CASES = {f"{run.__name__} {method}": (run, method) for run in (pair, array) for method in METHODS}


@pytest.mark.parametrize("case", CASES)
def test_the_numbers_are_the_recorded_ones(case):
    run, method = CASES[case]
    np.testing.assert_allclose(run(method), np.load(GOLDEN)[case], atol=2e-3)


if __name__ == "__main__":
    np.savez_compressed(GOLDEN, **{case: run(method) for case, (run, method) in CASES.items()})
