"""Tables, curves and the verdict, from scores whose means are known."""

import pytest

from pgcc.lab.reporting import figures, paper, scores, tables, text
from pgcc.lab.reporting.verdict import verdict
from stages import params, planning
from tests.signals import ROOT


def row(estimator, rmse_ms, scenario="mine", **changes):
    condition = {"snr_db": 10, "rt60_s": 0, "spacing_m": 0.2, "frame_ms": 64, "sample_rate": 16_000}
    figures = {"rmse_ms": rmse_ms, "mae_ms": rmse_ms / 2, "frames": 100, "seeds": 1}
    names = {"scenario": scenario, "estimator": estimator, "context": "frame"}
    return names | condition | figures | changes


def column(table, heading):
    return {line[0]: line[table.header.index(heading)] for line in table.rows}


def two_spacings(scenario):
    """The CNN fits one of them, where it has 1.09 times the baseline's error."""
    at_each_snr = [("gcc-phat", 0.3, 0.2), ("pgcc-cnn", 0.327, 0.2), ("gcc-phat", 0.085, 0.058)]
    return scores.score_table(
        [
            row(name, rmse_ms, scenario, spacing_m=spacing_m, snr_db=snr_db)
            for name, rmse_ms, spacing_m in at_each_snr
            for snr_db in (10, 20)
        ]
    )


def test_a_ratio_is_over_the_conditions_that_both_estimators_have():
    table = two_spacings("mine")
    whole, limited = (
        each for each in tables.scenario_tables(table) if each.header[0] == "estimator"
    )
    assert column(whole, "RMSE (ms)") == {"gcc-phat": "0.1925"}
    assert column(limited, "RMSE / gcc-phat") == {"gcc-phat": "1.000", "pgcc-cnn": "1.090"}
    assert "spacing (m) 0.2" in limited.title
    curves = {each.scenario: each.lines for each in scores.curves(table)}
    assert curves["mine"].keys() == {"gcc-phat"}
    assert curves["mine only 0.2 m"]["gcc-phat"] == {10: 0.3, 20: 0.3}


def test_the_papers_figure_is_not_beside_a_mean_over_other_spacings():
    table = two_spacings("noise")
    whole, limited = tables.headline_tables(table)
    assert "paper's RMSE (ms)" not in whole.header
    assert column(limited, "paper's RMSE (ms)")["gcc-phat"] == f"{(0.2154 + 0.1613) / 2:.4f}"
    assert scores.headline(table)["ratio"] == {"gcc-phat": 1}


@pytest.mark.parametrize(("frame_ms", "sample_rate"), [(32, 16_000), (128, 8000)])
def test_each_table_has_frames_of_one_duration(frame_ms, sample_rate):
    own = {"frame_ms": frame_ms, "sample_rate": sample_rate}
    rows = [row("gcc-phat", 0.4, "noise", **own), row("pgcc-cnn", 0.3, "noise", **own)]
    for name, rmse_ms in (("pgcc-frame", 0.15), ("gcc-phat-64ms", 0.25)):
        rows.append(row(name, rmse_ms, "noise", sample_rate=sample_rate))
    table = scores.score_table(rows)
    assert table["paper_rmse_ms"].isna().all()
    found = {each.title: column(each, "RMSE / gcc-phat") for each in tables.headline_tables(table)}
    assert found == {
        f"Mean over Table 1, {frame_ms} ms frames": {"gcc-phat": "1.000", "pgcc-cnn": "0.750"},
        "Mean over Table 1, 64 ms frames": {"pgcc-frame": "0.600", "gcc-phat-64ms": "1.000"},
    }


def test_what_is_left_out_is_named_with_its_reason():
    found = {
        "rows": [row("cnn", 1)],
        "left_out": {"cnn": "too wide", "a": "no lags", "b": "no lags"},
    }
    assert text.left_out({"the scenario x": found}) == [
        "Left out of some spacings of the scenario x: cnn (too wide).",
        "Left out of the scenario x: a, b (no lags).",
    ]


def test_every_estimator_is_in_a_figure_and_no_figure_is_crowded():
    names = ["gcc-phat", "pgcc-cnn", *(f"mine-{index}" for index in range(6))]
    names += [
        f"{family}-{how}" for family in ("pgcc", "v2") for how in ("frame", "causal", "offline")
    ]
    rows = [row(name, 0.1, "noise", snr_db=snr_db) for name in names for snr_db in (0, 10)]
    (curves,) = scores.curves(scores.score_table(rows))
    drawn = figures.selections(curves)
    assert sorted(name for each in drawn for name in each) == sorted(names[1:])
    assert max(map(len, drawn)) < figures.MOST_SERIES
    assert drawn[0] == ["pgcc-cnn"]
    assert ["v2-frame", "v2-causal", "v2-offline"] in drawn
    assert "pgcc-cnn (paper)" in figures.curves_figure(curves, drawn[0])


def the_papers_run(cnn_factor):
    rows = [
        row(
            name,
            rmse_ms * (cnn_factor if name == paper.CNN else 1),
            scenario,
            snr_db=snr,
            rt60_s=rt60,
        )
        for (scenario, name, snr, rt60), rmse_ms in paper.RMSE_MS.items()
    ]
    return scores.score_table(rows)


def run_params(profile, source):
    stated = params.load(ROOT / "params.yaml")
    corpus = stated.corpus.model_copy(update={"source": source})
    return planning.result_params(stated.model_copy(update={"profile": profile, "corpus": corpus}))


def test_the_papers_own_figures_and_protocol_get_a_clean_verdict():
    assert verdict(the_papers_run(1), run_params("paper", "tsp"), "TSP") == [
        "Over all of the paper's 30 conditions, GCC-PHAT's RMSE is 0.305 ms, "
        "within 10% of the paper's 0.305 ms.",
        "The CNN trained here has 0.67 of that error, within 10% of the paper's 0.67.",
        "This run follows the paper's full protocol.",
    ]


def test_the_verdict_says_how_a_run_falls_short():
    settings = run_params("ci", "folder")
    settings["rooms"]["test"]["size_m"] = [5, 7, 2.8]
    del settings["scenarios"]["matrix_size"]
    _, cnn, protocol = verdict(the_papers_run(1.3), settings, "prompts")
    assert "0.87 of that error, 30% above the paper's 0.67" in cnn
    assert protocol.endswith(
        "the speech is prompts, not TSP; 8 of 889 training utterances; 2 of 389 test utterances; "
        "1 of 50 epochs; Table 4 is not run; other values of rooms.test.size_m."
    )


def test_the_published_figures_are_within_the_paper_profiles_limits():
    limits = params.load(ROOT / "params.yaml").profiles["paper"].limits
    lines = (ROOT / "docs/results.md").read_text().splitlines()
    for measure, index in (("rmse_ms", 3), ("ratio", 4)):
        for name, (low, high) in limits[measure].items():
            line = next(line for line in lines if line.startswith(f"| {name} |"))
            assert low <= float(line.split("|")[index]) <= high
