"""Training that is cut short goes on to the bytes of an undisturbed run."""

import errno
import json
import logging
import resource
import signal
import subprocess
import sys
from functools import partial

import pytest

from pgcc.lab.training import run
from pgcc.lab.training.checkpoints import AtomicCheckpointIO
from tests import tasks
from tests.signals import ROOT

KILLED_IN_THE_THIRD_EPOCH = """
import os, signal, sys
from pathlib import Path
from tests import tasks

def task_for(seed):
    task = tasks.evidence(Path(sys.argv[1]), seed)
    def kill(*_):
        if task.module.global_step == 7:
            os.kill(os.getpid(), signal.SIGKILL)
    task.module.network.register_forward_hook(kill)
    return task

tasks.train(task_for, sys.argv[2])
"""


class PowerCut(Exception):
    pass


def cut_short(task_for, folder, owner, name, calls, **options):
    """Train until ``owner.name`` has been called this many times and is called again."""
    original, made = getattr(owner, name), []

    def counted(*arguments, **keywords):
        if len(made) == calls:
            raise PowerCut
        made.append(name)
        return original(*arguments, **keywords)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, counted)
        with pytest.raises(PowerCut):
            tasks.train(task_for, folder, **options)


@pytest.fixture
def resume(caplog, monkeypatch):
    """Train again, and return the files and the epochs that it took."""
    monkeypatch.setattr(logging.getLogger("pgcc"), "propagate", True)
    caplog.set_level(logging.INFO, "pgcc")

    def again(task_for, folder, **options):
        caplog.clear()
        written = tasks.train(task_for, folder, **options)
        return written, [line.args[0] for line in caplog.records if line.msg.startswith("epoch")]

    return again


def test_our_network_resumes_after_a_kill(tmp_path, resume):
    task_for = partial(tasks.evidence, tasks.write_evidence_data(tmp_path))
    command = [sys.executable, "-c", KILLED_IN_THE_THIRD_EPOCH, tmp_path, tmp_path / "killed"]
    assert subprocess.run(command, cwd=ROOT).returncode == -signal.SIGKILL
    undisturbed = tasks.train(task_for, tmp_path / "undisturbed")
    assert resume(task_for, tmp_path / "killed") == (undisturbed, [3, 4])


# An epoch that is the best so far is written twice, first as the best and then as the latest.
@pytest.mark.parametrize(
    ("validation_sign", "writes", "epochs_left"),
    [(1, 1, [1, 2, 3, 4]), (1, 2, [2, 3, 4]), (1, 3, [2, 3, 4]), (-1, 3, [3, 4])],
    ids=["half a first save", "a whole save", "half a later save", "the best is past"],
)
def test_a_run_resumes_from_any_checkpoint(tmp_path, resume, validation_sign, writes, epochs_left):
    task_for = partial(tasks.regression, tasks.write_regression_data(tmp_path, validation_sign))
    undisturbed = tasks.train(task_for, tmp_path / "undisturbed")
    cut_short(task_for, tmp_path / "cut", AtomicCheckpointIO, "save_checkpoint", writes)
    assert resume(task_for, tmp_path / "cut") == (undisturbed, epochs_left)


def test_patience_that_is_half_spent_stays_so(tmp_path, resume):
    data = tasks.write_regression_data(tmp_path, validation_sign=-1)
    task_for = partial(tasks.regression, data, epochs=9, patience=2)
    undisturbed = tasks.train(task_for, tmp_path / "undisturbed")
    cut_short(task_for, tmp_path / "cut", AtomicCheckpointIO, "save_checkpoint", calls=3)
    assert resume(task_for, tmp_path / "cut") == (undisturbed, [3])


@pytest.mark.parametrize(("patience", "epochs"), [(None, 4), (1, 2)])
def test_a_run_that_had_ended_trains_no_further(tmp_path, resume, patience, epochs):
    data = tasks.write_regression_data(tmp_path, validation_sign=-1)
    task_for = partial(tasks.regression, data, patience=patience)
    undisturbed = tasks.train(task_for, tmp_path / "undisturbed", seeds=(0, 1))
    assert len(json.loads(undisturbed["seed-1.json"])["history"]) == epochs
    cut_short(task_for, tmp_path / "cut", run, "export", calls=1, seeds=(0, 1))
    assert resume(task_for, tmp_path / "cut", seeds=(0, 1)) == (undisturbed, [])


def test_a_run_with_other_settings_starts_afresh(tmp_path, resume):
    task_for = partial(tasks.regression, tasks.write_regression_data(tmp_path))
    cut_short(task_for, tmp_path, run, "export", calls=0)
    assert resume(partial(task_for, learning_rate=0.01), tmp_path)[1] == [1, 2, 3, 4]


def test_a_full_disk_is_named_and_leaves_the_checkpoints_whole(tmp_path, resume):
    task_for = partial(tasks.regression, tasks.write_regression_data(tmp_path))
    undisturbed = tasks.train(task_for, tmp_path / "undisturbed")
    cut_short(task_for, tmp_path / "cut", AtomicCheckpointIO, "save_checkpoint", calls=2)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    logging.disable()  # the limit also holds for the file that pytest captures output in
    try:
        with pytest.raises(OSError, match="File too large") as refusal:
            tasks.train(task_for, tmp_path / "cut")
    finally:
        logging.disable(logging.NOTSET)
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert refusal.value.errno == errno.EFBIG
    assert resume(task_for, tmp_path / "cut") == (undisturbed, [2, 3, 4])
