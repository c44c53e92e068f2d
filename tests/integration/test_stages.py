"""The stages, called in this process."""

import json
import resource
from unittest import mock

import numpy as np
import pytest
import soundfile
from ruamel.yaml import YAML

from pgcc import InputError
from pgcc.lab import estimators
from stages import params
from stages.validate import outputs
from tests.project import DATA, REMOVED, ROOT, example
from tests.signals import RATE, delayed


def test_a_researchers_week(unrun):
    """The manual's examples, every scenario, other signal settings and two seeds, all at once."""
    noise = np.random.default_rng(0).normal(0, 0.1, 9000)
    soundfile.write(unrun / "data/noise/rush.wav", noise, RATE)
    responses = delayed(np.eye(500)[60], [4, 0], 40)
    soundfile.write(unrun / "data/rooms/pair.wav", responses, RATE, "FLOAT")
    (unrun / "data/rooms/truth.csv").write_text(
        "file,first_channel,second_channel,spacing_m,tdoa_ms\npair.wav,0,1,0.17,0.25\n"
    )
    scenarios = YAML(typ="safe").load(ROOT / "params.yaml")["scenarios"]
    for alike in ("one_talker", "walker", "two_at_a_triangle", "meeting"):
        del scenarios[alike]
    for name in ("turns", "two_talkers"):
        scenarios[name] |= {"utterances": 1, "ring": {"microphones": 4, "diameter_m": 0.08}}
    for scenario in scenarios.values():
        scenario |= {"snr_db": [20]} | ({"rt60_s": [0.2]} if "rt60_s" in scenario else {})
    # Two utterances say too little about single frames and short excerpts.
    for name in scenarios.keys() - {"ngcc", "noise", "turns", "two_talkers"}:
        scenarios[name]["utterances"] = 2
    scenarios["noise"] |= {"snr_db": [30, 0], "rt60_s": [0]}
    unrun.set(
        {
            "signal": {"sample_rate": 24_000, "frame_length": 2048, "spacing_m": 0.06},
            "rooms.test.size_m": [4, 6, 3],
            "features.betas": {"few": [0, 0.4, 0.8, 1]},
            "networks": {"mlp": {"code": "mlp.py", "features": "few"}},
            "evidence.channels": 8,
            "evidence.lag_channels": 8,
            "trainer.seeds": 2,
            "scenarios": scenarios,
            "profiles.ci.scenarios": list(scenarios),
            "profiles.ci.split": {"train": 6, "validation": 2, "test": 6},
            "profiles.ci.evidence.steps": 1,
            "profiles.ci.speech.steps": 1,
            "profiles.ci.limits": {},
        }
    )
    with mock.patch.dict(estimators.REGISTERED):
        exec(example("estimators.py"), dict(vars(estimators)))
        unrun.call("plan", "download", *(f"simulate@{name}" for name in scenarios))
        unrun.call("simulate_training", "features", "train@mlp", "bank")
        unrun.call("train_evidence", "train_speech", "examples", "train_talkers", "adapt")
        unrun.call("select_models", *(f"evaluate@{name}" for name in scenarios), "score@desk")
        unrun.call("report", "publish")
        with unrun.entered():
            assert not [fault for each in outputs.checks(params.load()) if (fault := each.fault())]

    def figure(scenario, estimator, name):
        rows = (row for row in unrun.results() if row["scenario"] == scenario)
        return float(next(row for row in rows if row["estimator"] == estimator)[name])

    assert {row["scenario"] for row in unrun.results()} == set(scenarios)
    assert figure("noise", "roth", "mae_ms") < 0.5 * figure("noise", "zero", "mae_ms")
    assert figure("noise", "mlp", "rmse_seed_std_ms") > 0
    assert figure("measured_rooms", "pgcc-offline", "rmse_ms") < 0.02
    assert figure("talker_change", "pgcc-causal", "latency_median_ms") < 500
    for scenario in ("walking", "ngcc", "real_noise"):
        ours, zero = (figure(scenario, name, "mae_ms") for name in ("pgcc-offline", "zero"))
        assert ours < 0.5 * zero
    for estimator in ("pgcc-offline", "srp-phat-offline", "normmusic-offline"):
        assert figure("circle_array", estimator, "mae_deg") < 15
    several, one, untrained = (
        figure("two_talkers", f"{name}-offline", "missed_plus_false")
        for name in ("pgcc-talkers", "pgcc", "trained-talkers")
    )
    assert several < 0.25 < one < untrained
    assert figure("turns", "pgcc-talkers-causal", "latency_median_ms") < 500
    page = (unrun / "reports/report.html").read_text()
    assert "SD over seeds" in page
    assert "Left out of the scenario spacings: mlp (made for a spacing of 0.06 m)" in page
    assert figure("circle_array", "roth", "frame_ms") == 85.3
    (run,) = unrun.mlflow()[1]
    assert {"noise_rmse_ms_by_snr_db/roth", "summary_ratio/mlp"} <= run.data.metrics.keys()
    assert "two_talkers_missed_plus_false/pgcc-talkers-offline" in run.data.metrics


def test_a_run_with_nothing_to_score_says_why(project):
    own = {"room": "recorded", "snr_db": [10]}
    project.set({"scenarios.own": own, "profiles.ci.scenarios": ["own"], "recordings": {}})
    project.call("plan", "simulate@own", "select_models", "evaluate@own", "report")
    assert project.results() == project.results("recordings.csv") == []
    page = (project / "reports/report.html").read_text()
    assert "The scenario own was not run: the folder recorded.rooms has no truth.csv" in page


def test_a_model_is_not_scored_on_its_training_speakers(project):
    manifest = project.json("data/corpus/manifest.json")
    manifest["utterances"][0]["split"] = "test"
    (project / "data/corpus/manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=f"trained on: {manifest['utterances'][0]['speaker']}"):
        project.call("select_models")


def test_a_removed_networks_folder_is_kept_if_a_user_changed_it(project):
    (project / "data/models/pgcc-cnn-b3/notes.txt").write_text("mine")
    before = project.digests("data/models/pgcc-cnn-b3/*")
    project.set({"networks.pgcc-cnn-b3": REMOVED, "networks.pgcc-cnn-b21": REMOVED}).call("plan")
    assert project.digests("data/models/pgcc-cnn-b*/*") == before


def test_a_lock_entry_of_the_undivided_stages_goes_and_its_files_stay(project):
    lock = YAML().load(project / "dvc.lock")
    lock["stages"]["evaluate"] = {"cmd": "old", "outs": lock["stages"]["report"]["outs"][:1]}
    assert lock["stages"]["evaluate"]["outs"][0]["path"] == "data/scores.json"
    YAML().dump(lock, project / "dvc.lock")
    project.call("plan")
    assert "evaluate" not in YAML().load(project / "dvc.lock")["stages"]
    assert (project / "data/scores.json").exists()


def test_files_of_other_seeds_reach_no_score_and_no_report(project):
    before = project.digests("data/selected/*/*", "reports/*")
    for name in ("pgcc-cnn/seed-1.onnx", "evidence/seed-7.json"):
        (project / "data/models" / name).write_text("left behind")
    (project / "data/features/b2.h5").write_text("left behind")
    project.call("select_models", "report")
    assert project.digests("data/selected/*/*", "reports/*") == before


@pytest.mark.parametrize("stage", ["download", "simulate noise", "features", "bank"])
def test_a_failed_write_leaves_the_old_files_intact(project, stage):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    before = project.digests(*DATA)
    command = f"python -m stages.{stage}".split()
    with project.start(*command, before=fill_the_disk) as process:
        last_line = process.stdout.read().splitlines()[-1]
    assert process.returncode == 1
    assert last_line.startswith("error: ")
    assert "File too large" in last_line
    assert project.digests(*DATA) == before
