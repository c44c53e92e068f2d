"""`dvc repro` and what it leaves behind."""

import json
import re
import shutil

import numpy as np
import pytest
import soundfile
from ruamel.yaml import YAML

import pgcc
from pgcc.lab.reporting import paper
from tests.imports import PLUMBING, ROOT, closure
from tests.signals import RATE, delayed, planted

STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]


def ran(output):
    return set(re.findall(r"Running stage '([^']+)'", output))


@pytest.mark.parametrize("name", STAGES.keys() - {"publish"})
def test_a_stage_depends_on_the_code_that_it_imports(name):
    listed = {dep for dep in STAGES[name].get("do", STAGES[name])["deps"] if dep.endswith(".py")}
    imported = closure(f"stages/{name}.py")
    if name == "train":  # its network's file is named in params.yaml
        imported |= closure("pgcc/lab/paper_cnn.py") - {"pgcc/lab/paper_cnn.py"}
    assert listed == imported - PLUMBING


def test_the_core_imports_nothing_of_the_pipeline():
    assert not [file for file in closure("pgcc/cli.py") if "lab/" in file or "stages/" in file]


def test_every_figure_of_the_paper_has_ours_beside_it(finished):
    rows = {
        (row["scenario"], row["estimator"], float(row["snr_db"]), float(row["rt60_s"])): row
        for row in finished.results()
    }
    assert len(paper.RMSE_MS) == 64
    for key, published in paper.RMSE_MS.items():
        row = rows[key]
        assert float(row["paper_rmse_ms"]) == published
        assert float(row["rmse_low_ms"]) <= float(row["rmse_ms"]) <= float(row["rmse_high_ms"])
        assert rows[key[0], "zero", *key[2:]]["frames"] == row["frames"]


def test_reports_name_their_origin_and_need_no_network(finished):
    for name in ("tables.md", "tables.tex", "report.html"):
        assert (
            "Corpus: Asterisk prompts (bundled). Profile: ci."
            in (finished / "reports" / name).read_text()
        )
    assert not re.search(
        r"(src|href)=.https?:|<script", (finished / "reports/report.html").read_text()
    )


def test_mlflow_has_the_run_with_its_curves_and_files(finished):
    client, (run,) = finished.mlflow()
    curve = client.get_metric_history(run.info.run_id, "noise_rmse_ms_by_snr_db/pgcc-cnn")
    expected = {
        int(row["snr_db"]): float(row["rmse_ms"])
        for row in finished.results()
        if (row["scenario"], row["estimator"]) == ("noise", "pgcc-cnn")
    }
    assert {point.step: point.value for point in curve} == pytest.approx(expected, rel=1e-5)
    assert {
        "reverb_rmse_ms_by_rt60_ms/gcc-phat",
        "validation_loss/pgcc-cnn-b21",
    } <= run.data.metrics.keys()
    assert run.data.params["train.learning_rate"] == "0.001"
    assert len(client.list_artifacts(run.info.run_id, "models")) == 4
    assert "reports/report.html" in [
        file.path for file in client.list_artifacts(run.info.run_id, "reports")
    ]


def test_a_second_run_recomputes_nothing(finished):
    assert ran(finished.run("dvc", "repro")) == {"publish"}
    assert len(finished.mlflow()[1]) == 1


def test_the_learning_rate_reruns_training_and_no_simulation(project):
    output = project.set({"train.learning_rate": 1e-4, "compute.workers": 1}).run("dvc", "repro")
    assert ran(output) == {
        "train@pgcc-cnn",
        "train@pgcc-cnn-b3",
        "train@pgcc-cnn-b21",
        "evaluate",
        "report",
        "publish",
    }
    assert "ratio.pgcc-cnn" in project.run("dvc", "metrics", "diff")
    project.run("dvc", "plots", "diff")
    assert "gcc-phat" in (project / "dvc_plots/index.html").read_text()


def test_users_can_run_the_papers_cnn_at_its_own_spacing_only(finished):
    model = finished / "data/models/pgcc-cnn/seed-0.onnx"
    track = pgcc.estimate(
        planted(3, 48_000), sample_rate=48_000, spacing_m=0.2, method=model, gate=False
    )
    assert np.isfinite(track.tdoa_s).all()
    assert len(track) == len(planted(3)) // 1024
    with pytest.raises(ValueError, match=r"spacing of 0\.2 m, not 0\.1 m"):
        pgcc.Stream(RATE, 0.1, method=model)


def test_a_model_is_not_scored_on_its_training_speakers(project):
    path = project / "data/corpus/manifest.json"
    manifest = json.loads(path.read_text())
    manifest["utterances"][0]["split"] = "test"
    path.write_text(json.dumps(manifest))
    assert f"trained on: {manifest['utterances'][0]['speaker']}" in project.stage(
        "evaluate", fails=True
    )


def example(file_name):
    """The block of the manual that starts with a comment naming this file."""
    return re.search(
        rf"```python\n(# [^\n]*{re.escape(file_name)}.*?)```",
        (ROOT / "docs/experiments.md").read_text(),
        re.S,
    )[1]


def test_a_researchers_week(project):
    """The manual's examples, every scenario, other signal settings and two seeds, all at once."""
    with (project / "pgcc/lab/estimators.py").open("a") as file:
        file.write("\n\n" + example("estimators.py"))
    (project / "mlp.py").write_text(example("mlp.py"))
    soundfile.write(
        project / "data/noise/rush.wav", np.random.default_rng(0).normal(0, 0.1, 9000), RATE
    )
    soundfile.write(
        project / "data/rooms/pair.wav", delayed(np.eye(500)[60], [4, 0], 40), RATE, "FLOAT"
    )
    (project / "data/rooms/truth.csv").write_text(
        "file,first_channel,second_channel,spacing_m,tdoa_ms\npair.wav,0,1,0.17,0.25\n"
    )
    odd = "=a<b>&_%$x^$"
    scenarios = [*YAML(typ="safe").load(ROOT / "params.yaml")["scenarios"], odd]
    small = {
        f"scenarios.{name}.{key}": value
        for name in ("ngcc", "square_array", "circle_array", "spacings", "real_noise")
        for key, value in (("rt60_s", [0.3]), ("snr_db", [20]))
    }
    project.set(
        small
        | {
            "signal": {"sample_rate": 24_000, "frame_length": 2048, "spacing_m": 0.06},
            "rooms.test.size_m": [4, 6, 3],
            "features.betas": {"few": [0, 0.4, 0.8, 1]},
            "networks": {
                "pgcc-cnn": {"code": "pgcc/lab/paper_cnn.py", "features": "few"},
                "mlp": {"code": "mlp.py", "features": "few"},
            },
            "trainer.seeds": 2,
            "profiles.ci.limits": {},
            "scenarios.reverb.rt60_s": [0.2, 0.4],
            "scenarios.reverb_noise.rt60_s": [0.2, 0.4],
            "scenarios.noise.snr_db": [20, 0],
            f"scenarios.{odd}": {"room": "test", "rt60_s": [0], "snr_db": [10, 20]},
            "profiles.ci.scenarios": scenarios,
        }
    )
    project.run("dvc", "repro")
    project.stage("validate")

    rows = project.results()

    def row(scenario, estimator):
        return next(
            each for each in rows if (each["scenario"], each["estimator"]) == (scenario, estimator)
        )

    assert {each["scenario"] for each in rows} == {*scenarios[:-1], "'" + odd}
    assert float(row("noise", "roth")["rmse_ms"]) < 2 * float(row("noise", "zero")["rmse_ms"])
    assert float(row("noise", "mlp")["rmse_seed_std_ms"]) > 0
    assert float(row("measured_rooms", "pgcc-offline")["rmse_ms"]) < 0.02
    assert float(row("talker_change", "pgcc-causal")["latency_median_ms"]) < 500
    assert float(row("walking", "pgcc-offline")["rmse_ms"]) < float(
        row("walking", "zero")["rmse_ms"]
    )
    assert float(row("ngcc", "pgcc-offline")["mae_ms"]) < float(row("ngcc", "zero")["mae_ms"])
    for estimator in ("pgcc-offline", "srp-phat-offline", "normmusic-offline"):
        assert float(row("circle_array", estimator)["mae_deg"]) < 15
    page, latex = (
        (project / "reports" / name).read_text() for name in ("report.html", "tables.tex")
    )
    assert "<b>" not in page
    assert "SD over seeds" in page
    assert r"=a\textless{}b\textgreater{}\&\_\%\$x" in latex
    assert {"noise_rmse_ms_by_snr_db/roth", "summary_ratio/mlp"} <= project.mlflow()[1][
        0
    ].data.metrics.keys()


def test_promotion_needs_the_paper_profile(project):
    assert "make weights" in project.stage("promote", fails=True)
    project.set({"profile": "paper"}).stage("promote")
    assert (project / "pgcc/weights.onnx").read_bytes() == (
        project / "data/models/evidence/seed-0.onnx"
    ).read_bytes()


def test_an_unreadable_file_in_the_corpus_is_named(project):
    shutil.copy(project / "params.yaml", project / "data/speech/june/broken.flac")
    assert "june/broken.flac" in project.run("dvc", "repro", fails=True)
