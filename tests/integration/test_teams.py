"""Experiments, teammates, faults and more than one process."""

import resource
import socket
import subprocess
import sys
import time

import pytest
import requests

from tests.project import Project, free_port

DATA = ("data/corpus/**/*", "data/scenes/*", "data/features/*", "data/bank.h5", "data/scores.json")
DATA_STAGES = ("download", "simulate", "features", "bank", "evaluate")


def wait_for(url):
    for _ in range(300):
        try:
            return requests.get(url, timeout=5)
        except requests.ConnectionError:
            time.sleep(0.3)
    raise TimeoutError(url)


def test_experiments_side_by_side_and_queued_are_one_run_each(project):
    def experiment(name, snr_db, *how):
        return (
            "dvc",
            "exp",
            "run",
            *how,
            "-n",
            name,
            "-S",
            f"scenarios.matrix_size.snr_db=[{snr_db}]",
            "-S",
            "profiles.ci.scenarios=[matrix_size,noise]",
        )

    both = [
        project.start(*experiment(name, snr_db, "--temp"))
        for name, snr_db in (("one", 1), ("two", 2))
    ]
    for process in both:
        output, _ = process.communicate()
        assert process.returncode == 0, output
    project.run(*experiment("three", 3, "--queue"))
    project.run("dvc", "exp", "run", "--run-all")
    project.run(*experiment("again", 1))

    head = project.run("git", "rev-parse", "HEAD").strip()
    runs = project.mlflow()[1]
    assert {run.info.run_name: run.data.params["scenarios.matrix_size.snr_db"] for run in runs} == {
        "one": "[1.0]",
        "two": "[2.0]",
        "three": "[3.0]",
    }
    assert [run.data.tags["mlflow.source.git.commit"] for run in runs] == [head] * 3


def test_a_teammate_who_pulls_sees_the_run(project, tmp_path):
    project.run("dvc", "remote", "add", "-d", "team", tmp_path / "remote")
    project.commit()
    project.run("dvc", "push")
    project.run("git", "clone", "-q", ".", tmp_path / "clone")
    teammate, port = Project(tmp_path / "clone"), free_port()
    teammate.run("dvc", "pull")
    with teammate.serving("python", "-m", "stages.ui", port) as ui:
        link = next(line for line in ui.stdout if line.startswith("Charts: "))
        assert f"http://127.0.0.1:{port}/#/experiments/" in link
        wait_for(f"http://127.0.0.1:{port}/health")
        assert len(teammate.mlflow(f"http://127.0.0.1:{port}")[1]) == 1
    assert teammate.run("dvc", "repro").count("Running stage") == 1


def test_a_server_that_is_down_gets_the_run_next_time(project, tmp_path):
    port = free_port()
    uri = f"http://127.0.0.1:{port}"
    output = project.run(
        "dvc", "repro", fails=True, MLFLOW_TRACKING_URI=f"http://me:secret@127.0.0.1:{port}"
    )
    assert f"could not publish to MLflow at {uri}" in output
    assert "secret" not in output
    store = (
        "--backend-store-uri",
        f"sqlite:///{tmp_path}/team.db",
        "--artifacts-destination",
        tmp_path / "files",
    )
    quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    with project.serving("mlflow", "server", *store, "--port", port, "--workers", 1, **quiet):
        wait_for(f"{uri}/health")
        assert project.run("dvc", "repro", MLFLOW_TRACKING_URI=uri).count("Running stage") == 1
        assert [run.info.status for run in project.mlflow(uri)[1]] == ["FINISHED"]
    assert not (project / "mlflow.db").exists()


@pytest.mark.parametrize(
    ("stage", "model"), [(["train", "pgcc-cnn"], "pgcc-cnn"), (["train_evidence"], "evidence")]
)
def test_killed_training_resumes_to_the_same_bytes(project, stage, model):
    project.set({"profiles.ci.train.epochs": 4, "profiles.ci.evidence.epochs": 4}).stage(*stage)
    undisturbed = project.digests(f"data/models/{model}/*")
    with project.serving("python", "-m", f"stages.{stage[0]}", *stage[1:]) as training:
        next(line for line in training.stdout if line.startswith("epoch 2"))
    output = project.stage(*stage)
    assert "resuming after epoch" in output
    assert "epoch 1:" not in output
    assert project.digests(f"data/models/{model}/*") == undisturbed


@pytest.mark.parametrize(
    "stage", [["download"], ["simulate"], ["features"], ["bank"], ["train", "pgcc-cnn-b3"]]
)
def test_a_failed_write_leaves_the_old_files_whole(project, stage):
    before = project.digests(*DATA, "data/models/*/*")
    failed = subprocess.run(
        [sys.executable, "-m", f"stages.{stage[0]}", *stage[1:]],
        cwd=project.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1
    assert "error: " in failed.stderr.splitlines()[-1]
    assert "File too large" in failed.stderr.splitlines()[-1]
    assert project.digests(*DATA, "data/models/*/*") == before


def test_one_worker_gives_the_same_bytes(project):
    before = project.digests(*DATA, "reports/*")
    project.set({"compute.workers": 1})
    for stage in (*DATA_STAGES, "report"):
        project.stage(stage)
    assert project.digests(*DATA, "reports/*") == before


def test_a_dask_cluster_gives_the_same_bytes(project):
    before, address = project.digests(*DATA), f"tcp://127.0.0.1:{(port := free_port())}"
    project.set({"compute.dask_address": address})
    assert "compute.dask_address: no scheduler" in project.stage("bank", fails=True)
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with (
        project.serving("dask", "scheduler", "--port", port, *local),
        project.serving(
            "dask",
            "worker",
            address,
            "--nworkers",
            2,
            "--nthreads",
            1,
            *local,
            DASK_LOGGING__DISTRIBUTED="error",
            PYTHONPATH=str(project.folder),
        ),
    ):
        for stage in DATA_STAGES:
            project.stage(stage)
    assert project.digests(*DATA) == before
    assert "changed deps" not in project.run("dvc", "status")


@pytest.mark.parametrize(
    ("stage", "model"),
    [(["train", "pgcc-cnn-b3"], "pgcc-cnn-b3"), (["train_evidence"], "evidence")],
)
def test_two_ddp_processes_on_the_cpu(project, stage, model):
    project.set(
        {
            "trainer.accelerator": "cpu",
            "trainer.devices": 2,
            "trainer.strategy": "ddp",
            "trainer.seeds": 2,
        }
    )
    loopback = socket.if_indextoname(1)
    project.stage(*stage, GLOO_SOCKET_IFNAME=loopback)
    record = (project / f"data/models/{model}/seed-1.json").read_text()
    assert '"devices": 2' in record
    assert "DDPStrategy" in record
