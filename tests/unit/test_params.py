import re
import shutil

import pytest

from pgcc import InputError
from stages import params
from stages.bank.settings import BankSettings
from tests.project import REMOVED, ROOT, set_params

SCENARIO = {"room": "test", "rt60_s": [0], "snr_db": [0]}


@pytest.mark.parametrize(
    ("key", "value", "named"),
    [
        ("train.learning_rat", 0.1, "train.learning_rat: unknown key"),
        ("epochs", 3, "epochs: unknown key"),
        ("train.learning_rate", "fast", "train.learning_rate"),
        ("train.batch_size", True, "train.batch_size"),
        ("rooms.test.array_m", [0.2, 6.95, 1.7], "rooms.test.array_m: a microphone"),
        ("rooms.test.distance_m", [30, 40], "rooms.test: distance_m"),
        ("scenarios.reverb.rt60_s", [0.1, -0.2], "scenarios.reverb.rt60_s.1"),
        ("scenarios.reverb.room", "attic", "scenarios.reverb.room"),
        ("simulate.snr_db", [30, 0], "simulate.snr_db"),
        ("signal.spacing_m", 20, "signal.spacing_m"),
        ("profile", "huge", "profile"),
        ("networks.pgcc-cnn.features", "b7", "networks.pgcc-cnn.features"),
        ("features.betas.b3", [0, 2], "features.betas.b3"),
        ("profiles.paper.train.epochs", 0, "profiles.paper.train.epochs"),
        ("compute.workers", 0, "compute.workers"),
        ("scenarios.NOISE", SCENARIO, "scenarios: two names differ only in case"),
        ("scenarios.a/b", SCENARIO, "scenarios.a/b"),
        ("scenarios.it's", SCENARIO, "scenarios.it's"),
        ("recordings", {"../up": "data"}, "recordings.../up"),
    ],
)
def test_bad_params_name_their_key(tmp_path, key, value, named):
    set_params(shutil.copy(ROOT / "params.yaml", tmp_path / "params.yaml"), {key: value})
    with pytest.raises(InputError, match=re.escape(named)):
        params.load(tmp_path / "params.yaml")


def test_a_stage_reads_its_own_keys_and_no_others(tmp_path):
    path = shutil.copy(ROOT / "params.yaml", tmp_path / "params.yaml")
    set_params(path, {"profile": "ci", "train": "nonsense", "profiles.ci.bank.rooms": 11})
    assert BankSettings.load(path).size.rooms == 11
    set_params(path, {"profiles.ci.bank.rooms": REMOVED})
    with pytest.raises(InputError, match=r"profiles\.ci\.bank\.rooms: missing"):
        BankSettings.load(path)


def test_params_as_windows_saves_them_and_people_type_them(tmp_path):
    text = (ROOT / "params.yaml").read_text().replace("learning_rate: 0.001", "learning_rate: 1e-3")
    (tmp_path / "params.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert params.load(tmp_path / "params.yaml") == params.load(ROOT / "params.yaml")
