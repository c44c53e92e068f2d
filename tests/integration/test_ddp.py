"""Two real processes on the CPU, which talk over loopback."""

import json
import os
import socket
import subprocess
import sys

import pytest
import torch

from tests import tasks
from tests.signals import ROOT

# Lightning starts this script a second time. Each process saves the weights that it ended with.
SCRIPT = """
import os, sys
from pathlib import Path
import torch
from pgcc.lab.training.module import SupervisedModule
from tests import tasks

folder = Path(sys.argv[1])
for name, task_for in {
    "evidence": lambda seed: tasks.evidence(folder, seed, epochs=2, steps=5),
    "regression": lambda seed: tasks.regression(folder, seed, epochs=9, patience=2),
}.items():
    def save(module):
        path = folder / f"{name}-{module.seed}-{module.global_rank}.pt"
        torch.save({"steps": module.global_step, "weights": dict(module.named_parameters())}, path)

    SupervisedModule.on_train_end = save
    two = tasks.hardware(devices=2, strategy="ddp")
    tasks.train(task_for, folder / name, seeds=(0, 1), hardware=two)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ddp")
    tasks.write_evidence_data(tasks.write_regression_data(folder, validation_sign=-1))
    (folder / "script.py").write_text(SCRIPT)
    variables = {
        "PYTHONPATH": str(ROOT),
        "MASTER_ADDR": "127.0.0.1",
        "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
    }
    command = [sys.executable, folder / "script.py", folder]
    subprocess.run(command, env=os.environ | variables, check=True, timeout=300)
    return folder


# Of five batches each process takes three. The regression runs out of patience in epoch 3.
@pytest.mark.parametrize(("name", "steps"), [("evidence", 2 * 3), ("regression", 3 * 3)])
@pytest.mark.parametrize("seed", [0, 1])
def test_the_replicas_end_with_equal_weights(folder, name, steps, seed):
    first, second = (torch.load(folder / f"{name}-{seed}-{rank}.pt") for rank in (0, 1))
    assert first["steps"] == second["steps"] == steps
    torch.testing.assert_close(first["weights"], second["weights"], atol=0, rtol=0)


@pytest.mark.parametrize("name", ["evidence", "regression"])
def test_the_record_names_the_devices_and_no_checkpoint_is_left(folder, name):
    record = json.loads((folder / name / "models/seed-1.json").read_text())
    assert (record["devices"], record["strategy"]) == (2, "DDPStrategy")
    assert not list((folder / name).glob("checkpoints/*/*"))
