"""Our network, trained for a few seconds, on a speaker and in rooms that it has not heard."""

from functools import partial

import numpy as np
import pytest
import torch

import pgcc
from pgcc.lab.augmentation import bank
from pgcc.lab.augmentation.mixing import Mixer
from pgcc.lab.augmentation.pool import SoundPool
from pgcc.lab.augmentation.settings import Augmentation
from pgcc.lab.augmentation.signals import FRAMES
from pgcc.lab.models.evidence.data import as_batch, split_rooms
from pgcc.lab.models.evidence.loss import delay_loss
from pgcc.models import runtime
from tests import tasks
from tests.signals import RATE, planted, speech

SMALL = {"epochs": 1, "clips": 6, "channels": 16}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tasks.write_evidence_data(tmp_path_factory.mktemp("learning"), spacings=6, rooms=32)


@pytest.fixture(scope="module")
def held_out(folder):
    rng = np.random.default_rng(0)
    mixer = Mixer(SoundPool([np.float32(speech(speaker="allison"))], 16, rng), Augmentation())
    _, unheard = split_rooms(bank.read(folder / "bank.h5"))
    return [as_batch(mixer.clips(rooms, 32, rng)) for rooms in unheard]


def model(folder, name, **settings):
    tasks.train(partial(tasks.evidence, folder, **SMALL, **settings), folder / name)
    return folder / name / "models/seed-0.onnx"


@pytest.fixture(scope="module")
def trained(folder):
    return model(folder, "trained", steps=300)


@pytest.fixture(scope="module")
def untrained(folder):
    return model(folder, "untrained", steps=1, learning_rate=1e-9)


def scores(path, batches):
    """Of single frames, from the exported model."""
    losses, columns = [], []
    for inputs, targets in batches:
        outputs = runtime.load(path).run({name: value.numpy() for name, value in inputs.items()})
        alone, _, log_odds = map(torch.tensor, outputs)
        losses.append(delay_loss(alone.view(len(targets.label), FRAMES, -1), targets).mean())
        found = (alone @ targets.onto_grid + targets.log_prior).softmax(-1) @ targets.grid
        truth = (targets.label @ targets.grid).flatten()
        columns.append(np.stack([found, truth, log_odds, targets.speech]))
    found, truth, log_odds, label = np.concatenate(columns, axis=1)
    spoken, silent = label == 1, label == 0
    return {
        "error_against_zero": np.abs(found - truth)[spoken].mean() / np.abs(truth)[spoken].mean(),
        "delay_loss": np.mean(losses),
        "speech_auc": np.mean(log_odds[spoken, None] > log_odds[silent]),
    }


def test_it_beats_always_answering_zero(trained, held_out):
    assert scores(trained, held_out)["error_against_zero"] < 0.7


def test_it_learns_more_than_it_starts_with(trained, untrained, held_out):
    """Untrained it is much like GCC-PHAT, which already beats zero."""
    before, after = scores(untrained, held_out), scores(trained, held_out)
    assert after["delay_loss"] < before["delay_loss"] - 0.5
    assert after["speech_auc"] > 0.7 > before["speech_auc"]


def test_its_export_finds_a_planted_delay_through_the_users_call(trained):
    options = {"sample_rate": RATE, "spacing_m": 0.15, "gate": False}
    track = pgcc.estimate(planted(-4.5), method=trained, **options)
    assert np.median(track.tdoa_s) * RATE == pytest.approx(-4.5, abs=0.2)
