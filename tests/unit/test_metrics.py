import numpy as np
import pytest

from pgcc.lab.evaluation import metrics
from pgcc.lab.evaluation.seeds import over_seeds
from pgcc.lab.evaluation.trials import Trial
from pgcc.lab.reporting import paper


def trial(answer, truth, utterance="one", **changes):
    every = np.ones(len(answer), bool)
    frames = {"active": every, "speech": every, "after_change": every, "compared": every}
    frames |= {name: np.array(changes.pop(name), bool) for name in changes.keys() & frames.keys()}
    return Trial(
        utterance=utterance,
        frame_s=0.064,
        answer=np.array(answer),
        truth=np.array(truth),
        spread=0.1 * every,
        **{"warned": False} | frames | changes,
    )


def test_errors_are_pooled_over_frames_and_resampled_by_utterance():
    found = metrics.delay_metrics(
        [trial([0.3], [0]), trial([0.2, 0.2, 0.25], [0.2] * 3, "two")], 0.0625, 340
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
    answers = [0, 0, 1, 1], [0, 1, 1, 1], [0, 0, 0, 0]
    trials = [trial(answer, [0, 1, 1, 1], after_change=[0, 1, 1, 1]) for answer in answers]
    assert metrics.latency_metrics(trials, 0.1) == {
        "latency_median_ms": 128,
        "latency_p90_ms": 256,
    }


def test_default_settings_count_only_what_passes_the_gate():
    trials = [
        trial([0.1, 9, 9, 9], [0] * 4, active=[1, 0, 0, 0], speech=[1, 1, 0, 0]),
        trial([0.1, 0.1], [0, 0], "two", warned=True),
    ]
    found = metrics.delay_metrics(trials, 0.0625, 340)
    assert (found["missed_speech"], found["warned"]) == (0.25, 0.5)
    assert found["active_rmse_ms"] == pytest.approx(0.1)
    assert found["rmse_ms"] > 6


def test_seeds_are_averaged_over_those_that_have_a_figure():
    runs = [
        {"frames": 9, "rmse_ms": 1, "lean_ms": np.nan, "mae_deg": np.nan},
        {"frames": 9, "rmse_ms": 3, "lean_ms": 5, "mae_deg": np.nan},
    ]
    expected = {"frames": 9, "rmse_ms": 2, "lean_ms": 5, "mae_deg": None, "seeds": 2}
    assert over_seeds(runs) == expected | {"rmse_seed_std_ms": pytest.approx(2**0.5)}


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
