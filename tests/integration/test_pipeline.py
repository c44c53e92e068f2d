"""One pass through real DVC and MLflow: what it leaves behind, and what a change reruns."""

import json
import re
import shutil
from contextlib import closing
from http.client import HTTPConnection

import numpy as np
import pytest

import pgcc
from pgcc.cli.main import main as command
from pgcc.lab.reporting import paper
from tests.project import REMOVED, Project, free_port, write_labelled_folder
from tests.signals import RATE, planted

ALWAYS = {"plan", "publish"}
ODD = "=a <b>&_%$x^$.1"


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
        text = (finished / "reports" / name).read_text()
        assert "Corpus: Asterisk prompts (bundled). Profile: ci." in text
        assert "Real recordings: desk, 2 files" in text
    page = (finished / "reports/report.html").read_text()
    assert not re.search(r"(src|href)=.https?:|<script", page)


def test_every_table_shows_what_default_settings_give(finished):
    tables = (finished / "reports/tables.md").read_text().split("\n## ")[1:]
    tables = [section for section in tables if "| --- |" in section]
    assert len(tables) == 6
    assert all("missed" in table and "warning" in table for table in tables)
    missed = {
        (row["estimator"], row["snr_db"]): float(row["missed_speech"])
        for row in finished.results()
        if row["scenario"] == "noise"
    }
    assert missed["pgcc-frame", "30"] < 0.1 < missed["pgcc-frame", "-15"] <= missed["zero", "30"]


def test_a_labelled_folder_gets_the_figures_of_the_command(finished, capsys):
    rows = {
        row["estimator"]: row
        for row in finished.results("recordings.csv")
        if row["file"] == "(all)"
    }
    command(["score", str(finished / "data/recordings/desk"), "--json"])
    printed = json.loads(capsys.readouterr().out)["overall"]
    for name in ("error_deg", "missed", "false", "warned"):
        assert float(rows["pgcc-offline"][name]) == pytest.approx(printed[name], abs=0.006)
    for name in ("gcc-phat-refined", "pgcc-causal", "srp-phat-frame", "normmusic-offline"):
        assert float(rows[name]["summary_error_deg"]) < 3
    assert rows["srp-phat-frame"]["warned"] == ""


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
        "summary_missed_speech/pgcc-offline",
        "matrix_size_warned/pgcc-offline",
        "real_desk_missed/pgcc-offline",
        "table_4_rmse_ms/pgcc-cnn-b21",
        "real_desk_error_deg/srp-phat-offline",
    } <= run.data.metrics.keys()
    published = client.get_metric_history(
        run.info.run_id, "reverb_rmse_ms_by_rt60_ms/gcc-phat in the paper"
    )
    assert (100, 0.1629) in [(point.step, point.value) for point in published]
    ratio = finished.json("reports/metrics.json")["ratio"]["pgcc-cnn"]
    assert run.data.metrics[min(run.data.metrics)] == ratio
    assert len(client.list_artifacts(run.info.run_id, "images")) == 2  # with its thumbnail
    assert run.data.params["train.learning_rate"] == "0.001"
    assert len(client.get_run(run.info.run_id).outputs.model_outputs) == 6
    reports = {file.path for file in client.list_artifacts(run.info.run_id, "reports")}
    assert {"reports/report.html", "reports/recordings.csv"} <= reports


def test_users_can_run_the_papers_cnn_at_its_own_spacing_only(finished):
    model = finished / "data/models/pgcc-cnn/seed-0.onnx"
    track = pgcc.estimate(
        planted(3, 48_000), sample_rate=48_000, spacing_m=0.2, method=model, gate=False
    )
    assert np.isfinite(track.tdoa_s).all()
    assert len(track) == len(planted(3)) // 1024
    with pytest.raises(ValueError, match=r"spacing of 0\.2 m, not 0\.1 m"):
        pgcc.Stream(RATE, 0.1, method=model)


def test_edits_that_change_no_result_rerun_only_the_report(project):
    texts = ("pgcc/lab/reporting/tables.py", "pgcc/cli/main.py", "stages/params.py")
    for name in (*texts, "data/speech/README.md", "data/recordings/desk/README.md"):
        with (project / name).open("a") as file:
            file.write("# A remark\n")
    project.set({"compute.workers": 2, "profiles.ci.limits": {}})
    assert project.repro() == ALWAYS | {"report"}


def test_bad_params_stop_the_first_stage(project):
    output = project.set({"train.batch_size": 0, "seed": 1}).run("dvc", "repro", fails=True)
    assert "params.yaml: train.batch_size" in output
    assert output.count("Running stage") == 1


def test_entries_come_and_go_alone_and_a_teammate_gets_the_result(project, tmp_path):
    write_labelled_folder(project / "data/recordings/shelf", [100])
    shutil.copytree(project / "data/models/pgcc-cnn-b3", project / "data/models/my-copy")
    (project / "data/scores/notes.txt").write_text("mine")
    project.set(
        {
            "scenarios": project.json("data/plan/experiment.json")["params"]["scenarios"]
            | {ODD: {"room": "test", "rt60_s": [0], "snr_db": [10, 20]}},
            "scenarios.reverb_noise": REMOVED,
            "profiles.ci.scenarios": ["noise", ODD, "reverb", "matrix_size"],
            "profiles.ci.limits": {},
            "networks.pgcc-cnn-b3": REMOVED,
            "recordings.shelf": "data/recordings/shelf",
        }
    )
    concerned = {f"simulate@{ODD}", f"evaluate@{ODD}", "score@shelf", "evaluate@matrix_size"}
    assert project.repro() == ALWAYS | {"select_models", "report"} | concerned

    assert not re.search("pgcc-cnn-b3|@reverb_noise|@walking", (project / "dvc.lock").read_text())
    left = {path.name for path in (project / "data/models").iterdir()}
    assert left == {
        "pgcc-cnn",
        "pgcc-cnn-b21",
        "evidence",
        "speech",
        "talkers",
        "adapted",
        "my-copy",
    }
    assert not list(project.folder.glob("data/s*/*/reverb_noise.*"))
    assert (project / "data/scores/notes.txt").read_text() == "mine"

    assert "'" + ODD in {row["scenario"] for row in project.results()}
    assert "a <b>" not in (project / "reports/report.html").read_text()
    assert r"=a \textless{}b\textgreater{}\&\_\%\$x" in (project / "reports/tables.tex").read_text()
    changed = project.run("dvc", "metrics", "diff")
    assert "ratio.pgcc-cnn" in changed
    assert "recordings.shelf.pgcc-offline.error_deg" in changed
    project.run("dvc", "plots", "diff")
    assert "gcc-phat" in (project / "dvc_plots/index.html").read_text()

    project.run("dvc", "remote", "add", "-d", "team", tmp_path / "remote")
    project.commit()
    project.run("dvc", "push")
    project.run("git", "clone", "-q", ".", tmp_path / "clone")
    teammate, port = Project(tmp_path / "clone"), free_port()
    teammate.run("dvc", "pull")
    teammate.call("validate")
    assert 'failures="0"' in (teammate / "validation.xml").read_text()
    # The stray files stayed at home, which only the stages that gather notice.
    assert teammate.repro() <= ALWAYS | {"select_models", "report"}
    assert teammate.digests("reports/*") == project.digests("reports/*")
    with teammate.serving("python", "-m", "stages.ui", port) as ui:
        link = next(line for line in ui.stdout if line.startswith("Charts: "))
        assert f"http://127.0.0.1:{port}/#/experiments/" in link
        # With no wait: the link comes once the server answers.
        with closing(HTTPConnection("127.0.0.1", port)) as browser:
            browser.request("GET", "/")
            assert b"machine_learning" in browser.getresponse().read()
        assert len(teammate.mlflow(f"http://127.0.0.1:{port}")[1]) == 1


def test_experiments_side_by_side_and_queued_are_one_run_each(project):
    def experiment(name, snr_db, how):
        change = f"scenarios.matrix_size.snr_db=[{snr_db}]"
        return "dvc", "exp", "run", how, "-n", name, "-S", change

    with project.start(*experiment("one", 1, "--temp")) as beside:
        # DVC locks the repository while it sets an experiment up.
        next(line for line in beside.stdout if line.startswith("Running stage"))
        project.run(*experiment("two", 2, "--temp"))
        output = beside.stdout.read()
    assert beside.returncode == 0, output
    project.run(*experiment("three", 3, "--queue"))
    project.run("dvc", "exp", "run", "--run-all")

    runs = project.mlflow()[1]
    settings = {run.info.run_name: run.data.params["scenarios.matrix_size.snr_db"] for run in runs}
    assert settings == {"one": "[1.0]", "two": "[2.0]", "three": "[3.0]"}
    head = project.run("git", "rev-parse", "HEAD").strip()
    assert [run.data.tags["mlflow.source.git.commit"] for run in runs] == [head] * 3
