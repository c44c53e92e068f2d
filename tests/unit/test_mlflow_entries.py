"""What a report's record becomes in MLflow: metrics, params and the description."""

import html
import json
import re
from types import SimpleNamespace

import pytest

from pgcc.lab.publishing import description, view
from pgcc.lab.publishing.metrics import metrics
from pgcc.lab.publishing.origin import Origin
from pgcc.lab.publishing.params import params
from pgcc.lab.publishing.store import without_password

ODD = "<img src=x> [a](b) | *c* __d__ `e` www.f.org :smile:"
TRAINING = {"history": [{"loss": 2.0}], "accelerator": "cpu", "precision": "32", "threads": 1}
OLDEST = {  # no more than version 0.1.0 wrote, from a profile without the paper's tables
    "params": {
        "profile": "ci",
        "signal": {"spacing_m": 0.1},
        "profiles": {"ci": {"split": {"test": 2}}},
    },
    "training": {"evidence/seed-4": TRAINING, "evidence/seed-5": TRAINING},
    "headline": {},
    "curves": [],
}
RECORD = OLDEST | {
    "headline": {"ratio": {"pgcc-cnn": 0.75, "trained-frame": 0.25}},
    "test_set": {"id": "0123abcd", "description": ODD},
    "verdict": ["Ours is better."],
    "shipped_sha256": "f" * 64,
    "table_4": {
        "pgcc-cnn": {"rmse_ms": 0.3, "paper_rmse_ms": 0.26},
        "zero": {"rmse_ms": 0.4, "paper_rmse_ms": None},
    },
    "adaptation": {
        "model": "adapted/seed-0",
        "held_out": {"my|robot": {"before": {"missed": 0.7}, "after": {"missed": 0.2}}},
    },
}


def described(record, changed=()):
    origin = Origin("me", "here", "c" * 40, changed)
    run = SimpleNamespace(run_id="r", experiment_id="1")
    models = {name: f"m-{index}" for index, name in enumerate(record["training"])}
    return description.of_run(record, origin, run, models, has_picture=True)


def test_the_headline_sorts_before_all_other_metrics():
    assert sorted(metrics(RECORD)) == [
        ("1 CNN RMSE over GCC-PHAT", 0.75, 0),
        ("3 Our RMSE over GCC-PHAT", 0.25, 0),
        ("adaptation_my_robot_missed/after", 0.2, 0),
        ("adaptation_my_robot_missed/before", 0.7, 0),
        ("loss/evidence", 2.0, 1),
        ("loss/evidence 2", 2.0, 1),
        ("summary_ratio/pgcc-cnn", 0.75, 0),
        ("summary_ratio/trained-frame", 0.25, 0),
        ("table_4_rmse_ms/pgcc-cnn", 0.3, 0),
        ("table_4_rmse_ms/pgcc-cnn in the paper", 0.26, 0),
        ("table_4_rmse_ms/zero", 0.4, 0),
    ]


def test_the_test_set_is_the_first_param_and_sizes_do_not_name_the_profile():
    logged = params(RECORD)
    assert "0123abcd" in logged[min(logged)]
    assert {key: value for key, value in logged.items() if "split" in key} == {
        "sizes.split.test": "2"
    }


def test_the_description_has_the_verdict_the_origin_and_the_models():
    text = described(RECORD)
    for part in (
        "CNN RMSE over GCC-PHAT **0.75**",
        "- Ours is better.",
        "c" * 12,
        "clean",
        "f" * 64,
    ):
        assert part in text
    assert 'load_model("models:/m-' in text
    assert '"spacing_m": 0.1' in text
    assert "- my&#124;robot: missed 0.7 → 0.2" in text


def test_users_text_stays_text():
    text = described(RECORD, changed=(ODD,))
    assert html.unescape(text).count(ODD) == 2
    assert not [mark for mark in ODD.split() if mark in text]


def test_a_record_of_an_earlier_version_with_no_headline_is_described():
    assert "it has no headline" in described(OLDEST)
    assert [point.key for point in metrics(OLDEST)] == ["loss/evidence", "loss/evidence 2"]


def test_a_description_of_many_models_fits_a_tag():
    text = described(RECORD | {"training": {f"evidence/seed-{n}": {} for n in range(300)}})
    assert len(text) <= 8000
    assert text.endswith("`")


@pytest.mark.parametrize(
    "uri", ["postgresql://me:se@cret@db/runs", "postgresql://db/runs?password=secret&user=me"]
)
def test_no_password_is_shown(uri):
    assert "cret" not in without_password(uri)
    assert "db/runs" in without_password(uri)


def test_the_link_opens_a_few_charts_and_hides_the_rest():
    state = json.loads(json.loads(view.SAVED)["state"])
    shown = [
        point.key for point in metrics(RECORD) if re.match(state["chartsSearchFilter"], point.key)
    ]
    assert shown == ["1 CNN RMSE over GCC-PHAT", "3 Our RMSE over GCC-PHAT"]
    assert len(state["compareRunCharts"]) <= 8
    assert len(view.SAVED) <= 5000  # what older servers allow an experiment's tag
    assert f"viewStateShareKey={view.TAG.rpartition('.')[2]}&" in view.link("http://site", "1")
