"""One MLflow run an experiment, whatever happens in between, and whoever shares the store."""

import json
import shutil
import socket
from pathlib import Path
from urllib.parse import unquote

import pytest

from pgcc import InputError
from pgcc.lab.publishing import locations, runs
from pgcc.lab.publishing.store import Store
from tests.project import REMOVED, Project, free_port, wait_for_port


@pytest.fixture
def published(finished, project):
    """A copy of the project with its store, whose paths still lead to the original."""
    shutil.copy(finished / "mlflow.db", project.folder)
    shutil.copytree(finished / "mlartifacts", project / "mlartifacts")
    return project


def other_results(project):
    with (project / "reports/results.csv").open("a") as file:
        file.write("\n")
    return project


def folder_of(uri):
    return Path(unquote(uri.removeprefix("file://")))


def models_of(client, run):
    outputs = client.get_run(run.info.run_id).outputs.model_outputs
    return [client.get_logged_model(output.model_id) for output in outputs]


def test_the_same_results_are_one_run_until_it_is_deleted(project, monkeypatch):
    project.set({"mlflow": REMOVED}).call("publish")
    with monkeypatch.context() as idle:
        idle.delattr(Store, "connect")  # an idle run does not even load MLflow
        project.call("publish")
    for name in ("first", "second"):
        monkeypatch.setenv("DVC_EXP_NAME", name)
        project.call("publish")
    client, (run,) = project.mlflow()
    assert run.info.run_name == "first"

    monkeypatch.delenv("DVC_EXP_NAME")
    client.delete_run(run.info.run_id)
    (again,) = project.call("publish").mlflow()[1]
    assert again.info.run_id != run.info.run_id
    assert again.data.tags["model/evidence/seed-0"] == run.data.tags["model/evidence/seed-0"]
    assert len(list(project.folder.glob("mlartifacts/**/*.onnx"))) == 6


def test_a_moved_store_finds_its_files_and_writes_beside_them(finished, published):
    original = finished.digests("mlartifacts/**/*")
    client, both = other_results(published).call("publish").mlflow()
    assert len(both) == 2
    for run in both:
        models = [model.artifact_location for model in models_of(client, run)]
        for folder in map(folder_of, [run.info.artifact_uri, *models]):
            assert folder.is_relative_to(published / "mlartifacts")
            assert any(folder.iterdir())
    assert len(list(published.folder.glob("mlartifacts/**/*.onnx"))) == 6
    assert finished.digests("mlartifacts/**/*") == original


def test_checkouts_that_share_a_database_leave_each_others_runs_alone(
    finished, project, tmp_path, monkeypatch
):
    (tmp_path / "team").mkdir()
    shutil.copy(finished / "mlflow.db", tmp_path / "team/runs.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri := f"sqlite:///{tmp_path}/team/runs.db")
    monkeypatch.setenv("DVC_EXP_NAME", "mine")
    client, (theirs,) = project.call("publish").mlflow(uri)
    assert theirs.info.run_name.startswith("ci-")
    assert folder_of(theirs.info.artifact_uri).is_relative_to(finished.folder)

    client.update_run(theirs.info.run_id, status="RUNNING")
    with monkeypatch.context() as cut_off:
        cut_off.setattr(runs, "_log_figures", None)
        with pytest.raises(InputError):
            project.call("publish")
    found = {run.info.run_name: run.info for run in project.call("publish").mlflow(uri)[1]}
    assert len(client.search_runs([theirs.info.experiment_id])) == 2
    assert found[theirs.info.run_name].status == "RUNNING"
    assert found["mine"].status == "FINISHED"
    assert folder_of(found["mine"].artifact_uri).is_relative_to(tmp_path / "team/mlartifacts")
    assert not (project / "mlartifacts").exists()


def test_a_deleted_experiment_stays_deleted(published):
    client, (run,) = published.mlflow()
    client.delete_experiment(run.info.experiment_id)
    assert len(published.call("publish").mlflow(experiment="pgcc (2)")[1]) == 1
    assert client.get_run(run.info.run_id).info.lifecycle_stage == "deleted"


def test_the_settings_name_the_experiment_and_its_folder(published, tmp_path):
    name, plan = "o'clock `team` 100%", published.digests("data/plan/**/*")
    published.call("publish").set({"mlflow.experiment": name, "mlflow.artifacts": "../our files"})
    client, (run,) = published.call("plan", "publish").mlflow(experiment=name)
    assert published.digests("data/plan/**/*") == plan
    assert folder_of(run.info.artifact_uri).is_relative_to(tmp_path / "our files")
    tags = client.get_experiment(run.info.experiment_id).tags
    assert tags["mlflow.experimentKind"] == "custom_model_development"

    # A teammate without the setting does not move it.
    other_results(published).set({"mlflow.artifacts": None}).call("publish")
    assert len(list(tmp_path.glob("our files/*/artifacts/reports"))) == 2


def test_a_database_server_needs_a_place_for_artifacts(tmp_path):
    store = Store("postgresql+psycopg2://127.0.0.1/runs", tmp_path)
    with pytest.raises(InputError, match=r"needs mlflow\.artifacts"):
        locations.for_new_experiment(store, None)
    assert locations.for_new_experiment(store, "s3://team/runs") == "s3://team/runs"


def test_only_the_users_own_changes_make_a_tree_dirty(published):
    def latest_tags():
        return other_results(published).call("publish").mlflow()[1][0].data.tags

    head = published.run("git", "rev-parse", "HEAD").strip()
    for name in ("dvc.lock", "reports/metrics.json", "notes.txt"):
        (published / name).write_text("{}")
    tags = latest_tags()
    assert (tags["commit"], tags["mlflow.source.git.dirty"]) == (head[:12], "false")

    for name in ("mlp.py", "stages/new.py"):
        (published / name).write_text("# Changed\n")
    tags = latest_tags()
    assert (tags["commit"], tags["mlflow.source.git.dirty"]) == (f"{head[:12]}-dirty", "true")
    assert "**dirty tree**: mlp.py, stages/new.py." in tags["mlflow.note.content"]


def test_a_model_that_the_report_did_not_score_is_refused(published):
    record = published.json("reports/run.json")
    record["training"]["evidence/seed-0"]["sha256"] = "0" * 64
    (published / "reports/run.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="is not the model that the report scored"):
        published.call("publish")


def test_the_ui_refuses_a_port_that_something_else_answers_on(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(InputError, match="PORT="):
        Project(tmp_path).call(f"ui@{other.getsockname()[1]}")


def test_a_server_that_is_down_gets_the_run_next_time(project, tmp_path, monkeypatch, capsys):
    uri = f"http://127.0.0.1:{(port := free_port())}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", with_password := f"http://me:secret@127.0.0.1:{port}")
    with pytest.raises(InputError, match=f"could not publish to MLflow at {uri}") as refusal:
        project.call("publish")
    assert "secret" not in str(refusal.value)

    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    store = ("--backend-store-uri", f"sqlite:///{tmp_path}/team.db")
    files = ("--artifacts-destination", tmp_path / "files")
    quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    with project.serving(
        "mlflow", "server", *store, *files, "--port", port, "--workers", 1, **quiet
    ):
        wait_for_port(port)
        monkeypatch.setenv("MLFLOW_TRACKING_URI", with_password)
        project.call("publish")
        assert [run.info.status for run in project.mlflow(uri)[1]] == ["FINISHED"]
        assert len(other_results(project).call("publish").mlflow(uri)[1]) == 2
    assert "secret" not in "".join(capsys.readouterr())
    assert len(list(tmp_path.glob("files/**/*.onnx"))) == 6
    assert not (project / "mlflow.db").exists()
