"""Two runs' tables, judged by their intervals."""

import pandas as pd
import pytest

from pgcc import InputError
from pgcc.lab.comparison import changes, promotion, summary
from pgcc.lab.reporting import markup, paper, recordings, report


def simulated(estimator, rmse_ms, scenario="noise", snr_db=10, **more):
    figures = {"rmse_ms": rmse_ms, "rmse_low_ms": 0.9 * rmse_ms, "rmse_high_ms": 1.1 * rmse_ms}
    condition = {"snr_db": snr_db, "frame_ms": 64, "test_set": "00001234"}
    return {"scenario": scenario, "estimator": estimator} | condition | figures | more


def real(estimator, missed):
    figures = {"missed": missed, "missed_low": missed - 0.05, "missed_high": missed + 0.05}
    names = {"recordings": "desk", "file": "(all)", "estimator": estimator, "test_set": "abc"}
    return names | figures


def figures(*rows):
    kinds = (("scenario", report.COLUMNS), ("recordings", [*recordings.COLUMNS, "test_set"]))
    tables = (
        pd.DataFrame([row for row in rows if key in row], columns=names) for key, names in kinds
    )
    return changes.read_figures(*map(markup.csv, tables))


@pytest.mark.parametrize(
    ("now", "verdict"),
    [
        (simulated("a", 0.24), "same"),
        (simulated("a", 0.25), "worse"),
        (simulated("a", 0.16), "better"),
        (simulated("a", 0.9, test_set="1234"), "other test set"),
        (simulated("a", 0.9, frame_ms=32), "other test set"),
    ],
)
def test_a_figure_changes_only_beyond_both_intervals(now, verdict):
    assert list(changes.judged(figures(simulated("a", 0.2)), figures(now))["verdict"]) == [verdict]


def test_one_bad_condition_is_not_hidden_by_the_mean():
    base = figures(*(simulated("a", 0.2, snr_db=snr) for snr in range(10)), real("a", 0.1))
    now = [simulated("a", 0.3 if snr == 7 else 0.19, snr_db=snr) for snr in range(10)]
    text = summary.markdown(changes.judged(base, figures(*now, real("a", 0.3))), "main")
    assert "**2 worse.**" in text
    assert (
        "| a | SNR (dB) 7 | RMSE (ms) | 0.2000 (0.1800 to 0.2200) | 0.3000 (0.2700 to 0.3300) |"
        in text
    )
    assert "| a | 10 | 0.2000 → 0.2010 | 1 worse |" in text
    assert "recordings desk: 1 worse" in text


def test_what_only_one_run_has_is_named_and_names_stay_text():
    base = figures(simulated("a", 0.2, "NA"), simulated("a", 0.2, "=<b>|"), real("a", 0.1))
    now = figures(
        simulated("a", 0.2, "NA"), simulated("b", 0.2, "NA"), simulated("a", 0.2, "=<b>|")
    )
    text = summary.markdown(changes.judged(base, now), "main")
    assert "**No regression.** Of 2 figures" in text
    assert "- scenario NA, 1 figures of b: only in this run" in text
    assert "- recordings desk: only in the base" in text
    assert "scenario =&lt;b&gt;|: within" in text


def test_a_table_without_test_sets_is_refused():
    with pytest.raises(InputError, match="did not record its test sets"):
        changes.read_figures("scenario,estimator\nnoise,a\n", "")


def both_networks(factor, *more):
    rows = (
        simulated(f"{name}-frame", rmse_ms, scenario, snr_db)
        for name, rmse_ms in (("old", 0.2), ("new", 0.2 * factor))
        for scenario in paper.AVERAGED
        for snr_db in range(10)
    )
    return figures(*rows, *more)


def test_a_network_must_be_no_worse_on_average_and_nowhere_plainly_worse():
    assert "0.1900 ms" in promotion.require_no_worse(both_networks(0.95), "new", "old")
    with pytest.raises(InputError, match=r"RMSE is 0\.2100 ms, and the shipped one's 0\.2000"):
        promotion.require_no_worse(both_networks(1.05), "new", "old")
    deaf = both_networks(0.95, real("old-offline", 0.1), real("new-offline", 0.6))
    with pytest.raises(InputError, match="recordings desk, offline, all files, missed"):
        promotion.require_no_worse(deaf, "new", "old")
    few = figures(simulated("old-frame", 0.2), simulated("new-frame", 0.1))
    with pytest.raises(InputError, match="only 1 conditions"):
        promotion.require_no_worse(few, "new", "old")
