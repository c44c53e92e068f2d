"""Each kind of output, damaged, is caught by the check of that file."""

import json
from xml.etree import ElementTree

import h5py
import numpy as np
import onnx
import pytest

from stages import params
from stages.validate import freshness, outputs

TEST_GROUP = "test, pair 0.2, still, white noise, rt60 0.5"
DESK = "data/scores/recordings/desk.json"


def in_hdf5(change):
    def damage(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return damage


def cell(dataset, value):
    return in_hdf5(lambda file: file[dataset].__setitem__(0, value))


def attribute(name, key, value):
    return in_hdf5(lambda file: file[name].attrs.__setitem__(key, value))


def in_json(change):
    def damage(path):
        change(content := json.loads(path.read_text()))
        path.write_text(json.dumps(content))

    return damage


def in_card(**changes):
    def damage(path):
        model = onnx.load(path)
        model.metadata_props[0].value = json.dumps(
            json.loads(model.metadata_props[0].value) | changes
        )
        onnx.save(model, path)

    return damage


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])


def deaden(file):
    for scene in file[TEST_GROUP].values():
        scene[...] = scene[()] * np.exp(-np.arange(scene.shape[-1]) / 1500)


DAMAGE = [
    (
        "data/corpus/manifest.json",
        in_json(lambda it: it["utterances"][0].update(speaker=it["utterances"][-1]["speaker"])),
        "test speakers",
    ),
    (
        "data/corpus/manifest.json",
        in_json(lambda it: it["utterances"][0].update(samples=5)),
        "has the shape",
    ),
    (
        "data/scenes/training.h5",
        attribute("train/000001", "tdoa_s", [0.002]),
        "beyond what the spacing",
    ),
    ("data/scenes/training.h5", attribute("train/000001", "tdoa_s", [1e-5]), "does not follow"),
    (
        "data/scenes/training.h5",
        attribute("train/000001", "files", ["test/000000.wav"]),
        "another split",
    ),
    ("data/scenes/training.h5", attribute("train/000001", "snr_db", np.nan), "the SNR is"),
    ("data/scenes/training.h5", attribute("/", "format_version", 7), "format version 7"),
    ("data/scenes/test/reverb.h5", cell(f"{TEST_GROUP}/000000", np.nan), "not finite"),
    ("data/scenes/test/reverb.h5", in_hdf5(deaden), "measured RT60"),
    ("data/scenes/test/reverb.h5", in_hdf5(lambda file: file.pop(TEST_GROUP)), "has 0 scenes"),
    ("data/features/b11.h5", cell("train/matrix", np.inf), "not finite"),
    ("data/features/b11.h5", cell("train/matrix", 0.5), "not that of its scene"),
    ("data/features/b11.h5", cell("validation/tdoa_s", 1), "beyond"),
    ("data/features/b3.h5", in_hdf5(lambda file: file["train/matrix"].resize(5, axis=0)), "shape"),
    ("data/features/b3.h5", cut, "not a readable"),
    ("data/bank.h5", cell("tdoa_s", 1), "beyond"),
    ("data/models/pgcc-cnn/seed-0.onnx", in_card(betas=[0, 1]), "its betas"),
    ("data/models/pgcc-cnn/seed-0.onnx", in_card(format_version=9), "format version 9"),
    (
        "data/models/evidence/seed-0.onnx",
        in_card(speakers=["allison", "carlo", "ivrvoice", "june"]),
        "test speakers",
    ),
    ("data/models/evidence/seed-0.onnx", cut, "not a model"),
    ("data/scores.json", in_json(lambda rows: rows.pop(17)), "no row for"),
    ("data/scores.json", in_json(lambda rows: rows[3].update(rmse_ms=float("nan"))), "not finite"),
    ("reports/results.csv", cut, "rows for"),
    (
        "reports/metrics.json",
        in_json(lambda it: it["ratio"].update({"pgcc-cnn": 0.1})),
        "the scores give",
    ),
    (DESK, in_json(lambda it: it["rows"].pop()), "rows are missing"),
    (DESK, in_json(lambda it: it["rows"][0].update(missed=1.5)), "missed = 1.5"),
    ("reports/recordings.csv", cut, "not what the scores give"),
    (
        "reports/recordings.csv",
        lambda path: path.write_text(path.read_text().replace(",ci\n", ",paper\n")),
        "not what the scores give",
    ),
    (
        "reports/metrics.json",
        in_json(lambda it: it["recordings"]["desk"]["pgcc-offline"].update(error_deg=99)),
        "the scores give",
    ),
    ("reports/report.html", cut, "cut off"),
    ("reports/tables.tex", lambda path: path.unlink(), "missing"),
]


@pytest.fixture(scope="module")
def scratch(finished, tmp_path_factory):
    return finished.copy(tmp_path_factory.mktemp("validate") / "project")


def faults(project, checks, name):
    with project.entered():
        own = [check for check in checks(params.load()) if check.file.as_posix() == name]
        return [fault for check in own if (fault := check.fault())]


@pytest.mark.parametrize(("name", "damage", "fault"), DAMAGE)
def test_damage_is_caught(scratch, name, damage, fault):
    intact = (path := scratch / name).read_bytes()
    try:
        damage(path)
        found = faults(scratch, outputs.checks, name)
    finally:
        path.write_bytes(intact)
    assert any(message.startswith(name) and fault in message for message in found), found


@pytest.mark.parametrize(
    ("changed", "damage", "name"),
    [
        ("data/recordings/desk/40.wav", cut, "data/plan"),
        ("data/models/pgcc-cnn/seed-0.onnx", in_card(corpus="other"), "data/selected"),
        (
            "data/scores/scenarios/noise.json",
            in_json(lambda d: d["rows"].pop()),
            "data/scores.json",
        ),
    ],
)
def test_what_dvc_cannot_see_is_still_stale(project, changed, damage, name):
    assert not faults(project, freshness.checks, name)
    damage(project / changed)
    (fault,) = faults(project, freshness.checks, name)
    assert "run dvc repro" in fault


def test_stale_outputs_and_broken_limits_fail(project):
    project.set({"train.batch_size": 64, "profiles.ci.limits.ratio": {"pgcc-cnn": [0, 0.01]}})
    with pytest.raises(SystemExit, match="1"):
        project.call("validate")
    failures = ElementTree.parse(project / "validation.xml").iter("failure")
    limit, plan, stale = (node.get("message") for node in failures)
    assert "ratio.pgcc-cnn" in limit
    assert "params.yaml or an input folder changed" in plan
    # Only training reads that key.
    changed = json.loads(stale.partition("run dvc repro: ")[2])
    assert set(changed) == {"train@pgcc-cnn", "train@pgcc-cnn-b3", "train@pgcc-cnn-b21"}


def test_an_estimator_that_is_named_as_left_out_is_still_due_where_it_fits(project):
    in_json(lambda it: it["left_out"].update({"pgcc-cnn": "too wide"}))(
        project / "data/scores/scenarios/noise.json"
    )
    rows = project.json("data/scores.json")
    kept = [row for row in rows if (row["scenario"], row["estimator"]) != ("noise", "pgcc-cnn")]
    (project / "data/scores.json").write_text(json.dumps(kept))
    assert "no row for" in faults(project, outputs.checks, "data/scores.json")[0]
