import numpy as np
import pytest

from pgcc.lab.evaluation import metrics
from pgcc.lab.reporting import paper


def trial(answer, truth, counted=None):
    every = np.ones(len(answer), bool)
    return metrics.Trial(
        np.array(answer),
        np.array(truth),
        0.1 * every,
        every,
        every,
        every if counted is None else np.array(counted, bool),
    )


def test_errors_are_pooled_over_frames_and_resampled_by_utterance():
    found = metrics.delay_metrics(
        [trial([0.3], [0]), trial([0.2, 0.2, 0.25], [0.2] * 3)], 0.0625, 340
    )
    expected = {
        "frames": 4,
        "rmse_ms": np.sqrt(0.0925 / 4),
        "mae_ms": 0.0875,
        "within_one_sample": 0.75,
        "within_two_std": 0.75,
    }
    expected |= {"rmse_low_ms": 0.05 / np.sqrt(3), "rmse_high_ms": 0.3}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_latency_runs_to_the_end_of_the_first_right_frame():
    change = [0, 1, 1, 1], [0, 1, 1, 1]
    trials = [
        trial([0, 0, 1, 1], *change),
        trial([0, 1, 1, 1], *change),
        trial([0, 0, 0, 0], *change),
    ]
    assert metrics.latency_metrics(trials, 0.1, 64) == {
        "latency_median_ms": 128,
        "latency_p90_ms": 256,
    }


def test_angles_wrap():
    assert metrics.azimuth_metrics([trial([359.0, 10], [1, 2])])["mae_deg"] == 5


@pytest.mark.parametrize(("estimator", "stated"), [("pgcc-cnn", 0.2042), ("gcc-phat", 0.3047)])
def test_the_papers_tables_average_to_its_stated_means(estimator, stated):
    values = [
        value
        for (scenario, name, *_), value in paper.RMSE_MS.items()
        if name == estimator and scenario in paper.AVERAGED
    ]
    assert np.mean(values) == pytest.approx(stated, abs=1e-4)
