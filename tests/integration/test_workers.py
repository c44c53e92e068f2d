"""Local processes and a Dask cluster give the bytes of one process, with the checkout's code."""

import pytest

from pgcc import InputError
from tests.project import DATA, free_port, wait_for_port

FANNING_OUT = (
    *("download", "simulate@matrix_size", "simulate_training", "features", "bank"),
    *("evaluate@noise", "score@desk"),
)
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_two_processes_give_the_same_bytes(project):
    before = project.digests(*DATA)
    project.set({"compute.workers": 2}).call(*FANNING_OUT)
    assert project.digests(*DATA) == before


def test_a_missing_scheduler_is_named(project):
    project.set({"compute.dask_address": "no address://"})
    with pytest.raises(InputError, match=r"compute\.dask_address: no scheduler"):
        project.call("bank")


def test_dask_workers_give_the_same_bytes_and_follow_an_edit(project, tmp_path):
    def gcc_phat_errors():
        scores = project.json("data/scores/scenarios/noise.json")
        return [row["rmse_ms"] for row in scores["rows"] if row["estimator"] == "gcc-phat"]

    before, address = project.digests(*DATA), f"tcp://127.0.0.1:{(port := free_port())}"
    project.set({"compute.dask_address": address})
    worker = ("--nthreads", 2, "--no-nanny", "--local-directory", tmp_path / "worker")
    quiet = {"DASK_LOGGING__DISTRIBUTED": "error"}  # nobody reads their pipes
    with (
        project.serving("dask", "scheduler", "--port", port, *LOOPBACK, **quiet),
        project.serving("dask", "worker", address, *worker, *LOOPBACK, **quiet),
    ):
        wait_for_port(port)
        project.call(*FANNING_OUT)
        assert project.digests(*DATA) == before

        released = gcc_phat_errors()
        with (project / "pgcc/lab/estimators.py").open("a") as file:
            file.write('register("gcc-phat")(zero)\n')
        project.run("python", "-m", "stages.evaluate", "noise")
        assert len(set(gcc_phat_errors())) == 1 < len(set(released))

        (project / "data/speech/june/broken.flac").write_text("no audio")
        assert "error: " in project.run("python", "-m", "stages.download", fails=True)
