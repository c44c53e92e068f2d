import json
from dataclasses import replace
from functools import partial

import pytest
import torch
from torch import nn

from pgcc.errors import InputError
from pgcc.lab.models.evidence.network import EvidenceNet
from pgcc.lab.models.paper.cnn import Network
from pgcc.lab.models.paper.data import Frames
from pgcc.lab.training.checkpoints import AtomicCheckpointIO, Checkpoints
from pgcc.lab.training.data import StepSampler
from pgcc.lab.training.export import export
from pgcc.lab.training.fit import fit
from pgcc.lab.training.hardware import resolved
from pgcc.lab.training.module import Optimisation, SupervisedModule
from pgcc.models import runtime
from tests import tasks
from tests.tasks import CPU


@pytest.fixture
def data(tmp_path):
    return tasks.write_regression_data(tmp_path)


def trained(folder, **changes):
    """The record, and the exported model's own mean squared error on the validation frames."""
    written = tasks.train(partial(tasks.regression, folder, **changes), folder)
    frames = Frames.read(folder / "features.h5", "validation")
    (lags,) = runtime.load(folder / "models/seed-0.onnx").run({"matrix": frames.matrices.numpy()})
    return json.loads(written["seed-0.json"]), ((lags - frames.lags.numpy()) ** 2).mean()


def test_a_users_network_learns_and_is_exported_with_its_card(data):
    record, squared_error = trained(data, epochs=8)
    assert squared_error < 2  # always answering zero gives 21
    assert [set(epoch) for epoch in record["history"]] == [{"train_loss", "validation_loss"}] * 8
    assert (record["accelerator"], record["precision"]) == ("cpu", "32-true")
    card = runtime.load(data / "models/seed-0.onnx").card
    assert (card.kind, card.betas, card.speakers) == ("matrix", (0, 1), ("nobody",))
    assert (card.training["epochs"], card.training["seed"]) == (8, 0)
    assert not list(data.glob("checkpoints/*/*"))


def test_training_stops_without_progress_and_exports_its_best_epoch(tmp_path):
    tasks.write_regression_data(tmp_path, validation_sign=-1)
    record, squared_error = trained(tmp_path, epochs=9, patience=2)
    best, _, last = (epoch["validation_loss"] for epoch in record["history"])
    assert record["best_epoch"] == 1
    assert squared_error == pytest.approx(best, rel=1e-4)
    assert last > 1.2 * best


def test_seeds_give_different_weights(data):
    written = tasks.train(partial(tasks.regression, data, epochs=1), data, seeds=(0, 1))
    first, second = (json.loads(written[f"seed-{seed}.json"])["history"] for seed in (0, 1))
    assert first != second


def test_a_loss_that_is_not_finite_is_refused_before_anything_is_saved(data):
    with pytest.raises(InputError, match="not finite in epoch 1; lower learning_rate"):
        trained(data, learning_rate=1e30)
    assert not [*data.glob("checkpoints/*/*"), *data.glob("models/*")]


def test_a_file_without_a_network_is_refused(data):
    (data / "network.py").write_text("class Net: ...")
    with pytest.raises(InputError, match=r"network.py defines no Network\(rows, lags\)"):
        tasks.regression(data)


def test_each_step_follows_the_schedule_with_a_clipped_gradient(data):
    steps = []

    class Watched(torch.optim.SGD):
        def step(self, closure):
            super().step(closure)
            (group,) = self.param_groups
            norm = nn.utils.get_total_norm([weights.grad for weights in group["params"]])
            steps.append((group["lr"], norm.item()))

    task = tasks.regression(data, epochs=2)
    falling = Optimisation(partial(Watched, lr=1), lambda done: 1 - done, max_gradient_norm=0.01)
    task = replace(task, module=SupervisedModule(task.module.network, task.module.loss, falling, 0))
    fit(task, CPU, Checkpoints(data, task, CPU))
    rates, norms = zip(*steps, strict=True)
    assert rates == pytest.approx([0.95 - 0.1 * step for step in range(10)])
    assert norms == pytest.approx([0.01] * 10, rel=1e-3)


def test_an_epoch_shows_each_frame_once_and_the_next_in_another_order(data):
    batches = tasks.regression(data).data.training
    first, second = (
        [lag for step in range(len(batches)) for lag in batches[epoch, step].targets.tolist()]
        for epoch in (0, 1)
    )
    assert len(set(first)) == len(first) == 160
    assert first != second


def test_processes_share_out_the_steps_and_take_equally_many():
    shares = [[step for _, step in StepSampler(5, rank, processes=2, epoch=0)] for rank in (0, 1)]
    assert shares == [[0, 2, 4], [1, 3, 0]]


def test_an_export_that_answers_otherwise_than_torch_is_not_written(data):
    class Counting(nn.Module):  # tracing takes the count for a constant
        calls = 0

        def forward(self, matrix):
            self.calls += 1
            return matrix.sum((1, 2)) + self.calls

    task = tasks.regression(data)
    with pytest.raises(AssertionError, match="Not equal"):
        export(Counting(), task.signature, task.card, data / "model.onnx")
    assert not list(data.glob("*.onnx*"))


def test_checkpoints_belong_to_their_settings_data_and_code(data):
    def folder(hardware=CPU, **changes):
        return Checkpoints(data, tasks.regression(data, **changes), hardware).folder

    folders = [folder(), folder(seed=1), folder(batch_size=16), folder(tasks.hardware(devices=2))]
    assert folder() == folders[0]
    tasks.write_regression_data(data, validation_sign=-1)
    folders.append(folder())
    (data / "network.py").write_text(tasks.NETWORK.replace("0.1", "0.2"))
    folders.append(folder())
    assert len(set(folders)) == 6


def test_a_checkpoint_that_holds_more_than_tensors_is_not_unpickled(tmp_path):
    torch.save({"state_dict": nn.ReLU()}, tmp_path / "latest.ckpt")
    with pytest.raises(InputError, match=r"latest.ckpt cannot be read .* delete it"):
        AtomicCheckpointIO().load_checkpoint(tmp_path / "latest.ckpt", weights_only=False)


@pytest.mark.parametrize("content", [b"", b"PK\3\4 cut off", b"hello"])
def test_a_damaged_checkpoint_is_refused_with_its_remedy(tmp_path, content):
    (tmp_path / "latest.ckpt").write_bytes(content)
    with pytest.raises(InputError, match="delete it"):
        AtomicCheckpointIO().load_checkpoint(tmp_path / "latest.ckpt")


@pytest.mark.parametrize(
    ("network", "cpu_has_bf16", "precision"),
    [
        (partial(Network, 1, 3), True, "bf16-mixed"),
        (partial(Network, 1, 3), False, "32-true"),
        (partial(EvidenceNet, 8, 8), True, "32-true"),
        (nn.Flatten, True, "32-true"),
    ],
)
def test_auto_picks_bf16_only_where_it_is_proven(monkeypatch, network, cpu_has_bf16, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": cpu_has_bf16})
    assert resolved(CPU, network()).precision == precision


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a machine without a working GPU")
def test_auto_passes_over_gpus_that_are_only_said_to_be_there(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert resolved(tasks.hardware(accelerator="auto"), nn.Flatten()).accelerator == "cpu"


@pytest.mark.skipif(torch.cuda.device_count() > 0, reason="it needs a machine without a GPU")
def test_a_gpu_that_is_missing_is_refused(data):
    with pytest.raises(InputError, match=r"trainer: .*CUDA"):
        tasks.train(
            partial(tasks.regression, data), data, hardware=tasks.hardware(accelerator="cuda")
        )


@pytest.mark.parametrize("workers", [0, 2])
def test_a_resumed_run_and_workers_change_no_weights(data, monkeypatch, workers):
    undisturbed = tasks.train(partial(tasks.regression, data), data / "undisturbed")
    monkeypatch.setattr("pgcc.lab.training.data.batch_workers", lambda *_: workers)

    def interrupt(module):
        if module.current_epoch == 2:
            raise InterruptedError

    with monkeypatch.context() as patch:
        patch.setattr(SupervisedModule, "on_train_batch_start", lambda self, *_: interrupt(self))
        with pytest.raises(InterruptedError):
            tasks.train(partial(tasks.regression, data), data)
    assert list(data.glob("checkpoints/*/latest.ckpt"))
    assert tasks.train(partial(tasks.regression, data), data) == undisturbed
