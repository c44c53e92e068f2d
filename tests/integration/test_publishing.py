"""One MLflow run an experiment, whatever happens in between."""

import pytest

from pgcc import InputError
from pgcc.lab.publishing.store import Store
from tests.project import free_port, wait_for_port


def test_the_same_results_are_one_run_until_it_is_deleted(project, monkeypatch):
    project.call("publish")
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


def test_a_server_that_is_down_gets_the_run_next_time(project, tmp_path, monkeypatch):
    uri = f"http://127.0.0.1:{(port := free_port())}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{port}")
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
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        project.call("publish")
        assert [run.info.status for run in project.mlflow(uri)[1]] == ["FINISHED"]
    assert not (project / "mlflow.db").exists()
