"""Adapting a network, bringing in another, comparing two commits, and shipping weights."""

import json
import shutil

import numpy as np
import onnx
import pytest
import soundfile

import pgcc
from pgcc import InputError
from pgcc.lab.common.storage import sha256
from pgcc.lab.reporting import paper
from pgcc.models import runtime
from pgcc.multitalker.maps import SHAPES
from pgcc.multitalker.peaks import NO_FRAMES
from stages import params
from stages.validate import outputs
from tests.project import ROOT
from tests.signals import RATE, planted


def whine(seconds, seed):
    """A machine whose pitch, level and resonance wander, as a voice's do."""
    knots, at = np.random.default_rng(seed).random((3, 8 * seconds)), np.arange(seconds * RATE)
    pitch, level, resonance = (np.interp(at, at[:: RATE // 8], each) for each in knots)
    hz = np.arange(1, 19)[:, None] * (180 + 60 * pitch)
    gains = (1 + 6 * np.exp(-(((hz - 700 - 1500 * resonance) / 200) ** 2))) * hz[0] / hz
    return 0.1 * level**2 * np.sum(gains * np.sin(2 * np.pi * np.cumsum(hz, axis=1) / RATE), axis=0)


def test_an_adapted_network_learns_a_noise_and_is_scored_only_on_what_it_has_not_heard(
    project, monkeypatch
):
    monkeypatch.setattr("pgcc.lab.adaptation.scoring._SCENES", 12)
    monkeypatch.setattr("pgcc.lab.adaptation.task._SIMULATED_ROOMS", 24)
    (project / "motor").mkdir()
    soundfile.write(project / "motor/whine.wav", whine(12, seed=0), RATE)
    shutil.copy(ROOT / "pgcc/weights.onnx", project / "last-year.onnx")
    adapt = {
        "start": "shipped",
        "noise": "motor",
        "recordings": "data/recordings/desk",
        "steps": 150,
        "learning_rate": 0.0006,
    }
    project.set({"adapt": adapt, "evaluate.models": {"old": "last-year.onnx"}})
    project.set({"profiles.ci.scenarios": ["noise"], "profiles.ci.limits": {}})
    project.call("plan", "adapt", "select_models", "evaluate@noise", "score@desk", "report")
    with project.entered():
        assert not [fault for each in outputs.checks(params.load()) if (fault := each.fault())]

    noise = project.json("reports/run.json")["adaptation"]["held_out"]["noise"]
    assert noise["before"]["noise_active"] > 0.5
    assert noise["after"]["noise_active"] < noise["before"]["noise_active"] / 2
    rmse_ms = project.json("reports/run.json")["headline"]["rmse_ms"]
    assert rmse_ms["old-frame"] == rmse_ms["pgcc-frame"]
    assert rmse_ms["adapted-frame"] < 1.2 * rmse_ms["pgcc-frame"]
    text = (project / "reports/tables.md").read_text()
    assert "Adaptation, on held-out recordings of data/recordings/desk: 1 files" in text
    assert "adapted-offline (adapted on 1 of these files)" in text
    on_desk = {row["estimator"] for row in project.results("recordings.csv")}
    assert {"old-offline", "adapted-offline"} & on_desk == {"old-offline"}

    model = project / "data/models/adapted/seed-0.onnx"
    hear = {"sample_rate": RATE, "spacing_m": 0.2, "method": model}
    assert pgcc.estimate(planted(3), **hear).summary()["tdoa_ms"] == pytest.approx(3 / 16, abs=0.01)


def test_the_talker_network_trains_on_from_a_model(project):
    shutil.copy(runtime.SHIPPED_TALKERS, start := project / "last-year.onnx")
    project.set({"talkers.start": start.name, "talkers.learning_rate": 1e-6})
    project.call("plan", "train_talkers")
    inputs = {name: np.ones((1, 3, *shape), np.float32) for name, shape in SHAPES.items()}
    before, after = map(runtime.load, (start, project / "data/models/talkers/seed-0.onnx"))
    offline = [model.run(inputs | {"earlier": NO_FRAMES})[1] for model in (before, after)]
    np.testing.assert_allclose(*offline, atol=0.05)
    assert set(before.card.speakers) < set(after.card.speakers)


def test_the_shipped_networks_can_be_scored_alone(project):
    project.set({"evaluate.trained": False, "profiles.ci.scenarios": ["noise"]})
    project.call("plan", "select_models", "evaluate@noise", "score@desk", "report")
    families = {row["estimator"].split("-")[0] for row in project.results()}
    assert families & {"pgcc", "trained"} == {"pgcc"}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"talkers.start": "cnn.onnx"}, "talkers.start: .*only our own talker network"),
        ({"adapt.noise": "data/speech"}, "adapt.start: adapt names folders"),
        ({"adapt.start": "none.onnx"}, "adapt.start: there is no file none.onnx"),
        ({"adapt.start": "cnn.onnx"}, "only our own pair network"),
        ({"evaluate.models": {"x": "mlp.py"}}, "evaluate.models.x: .*mlp.py is not a model"),
        ({"evaluate.models": {"pgcc": "cnn.onnx"}}, "the name pgcc is taken"),
        ({"evaluate.models": {"x": "data/models/evidence/seed-0.onnx"}}, "pipeline rewrites"),
    ],
)
def test_a_model_that_cannot_be_used_stops_the_first_stage(project, changes, cause):
    shutil.copy(project / "data/models/pgcc-cnn/seed-0.onnx", project / "cnn.onnx")
    with pytest.raises(InputError, match=cause):
        project.set(changes).call("plan")


def test_an_untrained_network_is_not_promoted_whatever_the_profile(project):
    before = sha256(project / "pgcc/weights.onnx")
    with pytest.raises(InputError, match="not promoted: from one frame its RMSE is"):
        project.set({"profile": "paper"}).call("promote")
    (project / "data/models/evidence/seed-0.onnx").write_text("never scored")
    with pytest.raises(InputError, match="did not score it"):
        project.call("promote")
    assert sha256(project / "pgcc/weights.onnx") == before


def test_a_better_network_is_promoted_on_enough_evidence(project):
    good, poor = project / "pgcc/weights.onnx", project / "data/models/evidence/seed-0.onnx"
    weights = good.read_bytes()
    # On two utterances, even a barely trained network may be lucky in one condition.
    backward = onnx.load(poor)
    direct = next(each for each in backward.graph.initializer if each.name == "direct")
    direct.CopyFrom(onnx.numpy_helper.from_array(-onnx.numpy_helper.to_array(direct), "direct"))
    onnx.save(backward, good)
    poor.write_bytes(weights)
    project.set({"recordings": {}, "profiles.ci.scenarios": list(paper.AVERAGED)})
    project.call(
        "plan", "select_models", *(f"evaluate@{each}" for each in paper.AVERAGED), "report"
    )
    with pytest.raises(InputError, match="scored on 2 utterances"):
        project.call("promote")
    record = project.json("reports/run.json")
    record["params"]["profiles"]["ci"]["split"]["test"] = 40
    (project / "reports/run.json").write_text(json.dumps(record))
    project.call("promote")
    assert good.read_bytes() == weights


def test_a_commit_that_makes_results_worse_fails_the_comparison(project):
    project.run("git", "tag", "base")
    project.call("compare@base")
    assert "**No regression.**" in (project / "comparison.md").read_text()

    shutil.copy(project / "data/models/evidence/seed-0.onnx", project / "pgcc/weights.onnx")
    with pytest.raises(InputError, match="not those of this tree"):
        project.call("compare@base")
    assert not (project / "comparison.md").exists()
    project.repro()
    with pytest.raises(InputError, match="figures are worse than in base"):
        project.call("compare@base")
    text = (project / "comparison.md").read_text()
    for place in ("noise", "reverb", "reverb_noise", "matrix_size"):
        assert f"<summary>scenario {place}: " in text
    assert "<summary>recordings desk: " in text
    with pytest.raises(InputError, match="is no commit, branch, tag or DVC experiment"):
        project.call("compare@--help")
