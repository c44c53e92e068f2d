"""The plan changes for the stages that a change concerns, and for no others."""

import shutil

import numpy as np
import pytest
import soundfile

from pgcc import InputError
from pgcc.lab import fingerprints

SCENARIO = {"room": "test", "rt60_s": [0.2], "snr_db": [10]}
PROFILE = ["noise", "reverb", "reverb_noise", "matrix_size"]


def changed_by(project, change):
    """The plan's files that differ afterwards, less the report's own."""
    before = project.call("plan").digests("data/plan/**/*")
    change()
    after = project.call("plan").digests("data/plan/**/*")
    names = {name for name in after if after[name] != before.get(name)}
    return {name.removeprefix("data/plan/").removesuffix(".json") for name in names} - {
        "experiment"
    }


@pytest.mark.parametrize(
    ("changes", "files"),
    [
        (
            {"scenarios.new": SCENARIO, "profiles.ci.scenarios": ["new", *PROFILE]},
            {"names", "scenes/new", "scenarios/new"},
        ),
        ({"evidence.start": "pgcc/weights.onnx"}, {"evidence/start"}),
        ({"talkers.start": "pgcc/multitalker/network.onnx"}, {"talkers/start"}),
        ({"scenarios.noise.snr_db": [3]}, {"scenarios/noise"}),
        ({"scenarios.reverb.rt60_s": [0.3]}, {"scenes/reverb", "scenarios/reverb"}),
        ({"rooms.test.wall_gap_m": 0.4}, {f"scenes/{name}" for name in PROFILE}),
        ({"scenarios.walking.snr_db": [3], "rooms.meeting.wall_gap_m": 0.4}, set()),
    ],
)
def test_a_setting_reaches_only_the_scenarios_that_use_it(unrun, changes, files):
    assert changed_by(unrun, lambda: unrun.set(changes)) == files


def write_noise(path, seed):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.random.default_rng(seed).normal(0, 0.1, (8000, 4)), 16_000)


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("data/speech", ["speech"]),
        ("data/noise", ["scenarios/own"]),
        ("data/rooms", ["scenes/own", "scenarios/own"]),
        ("data/recordings/desk", ["recordings/desk"]),
    ],
)
def test_audio_behind_a_link_counts_and_a_readme_does_not(unrun, tmp_path, folder, files):
    write_noise(outside := tmp_path / "outside/a.wav", seed=0)
    for each in ("data/speech", "data/noise", "data/rooms", "data/recordings/desk"):
        own = outside.parent if each == folder else shutil.copytree(outside.parent, tmp_path / each)
        (unrun / each / "linked").symlink_to(own)
    (unrun / "data/rooms/truth.csv").write_text(
        "file,first_channel,second_channel,spacing_m,tdoa_ms\nlinked/a.wav,0,1,0.2,0\n"
    )
    (unrun / "data/recordings/desk/labels.csv").write_text("file,azimuth_deg\nlinked/a.wav,\n")
    own = {"room": "recorded", "noise": "recorded", "snr_db": [10]}
    unrun.set({"scenarios.own": own, "profiles.ci.scenarios": ["noise", "own"]})
    assert changed_by(unrun, lambda: write_noise(outside, seed=1)) == set(files)
    assert changed_by(unrun, lambda: (unrun / folder / "README.md").write_text("Ours")) == set()


def test_a_remembered_hash_is_dropped_when_the_file_changes(tmp_path, monkeypatch):
    def digest():
        hashes = fingerprints.Fingerprints(tmp_path / "cache.json")
        found = hashes.of(tmp_path, [tmp_path / "file"])
        hashes.save()
        return found

    monkeypatch.setattr(fingerprints, "_SETTLED_NS", -(10**9))
    (tmp_path / "file").write_text("one")
    first = digest()
    with monkeypatch.context() as unreadable:
        unreadable.delattr("hashlib.file_digest")
        assert digest() == first
    (tmp_path / "file").write_text("other")
    assert digest() != first


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"recordings.attic": "data/attic"}, "recordings.attic: there is no folder"),
        ({"networks.pgcc-cnn.code": "cnn.py"}, "networks.pgcc-cnn.code: there is no file"),
        ({"evidence.channel": 8}, "evidence.channel: unknown key"),
    ],
)
def test_the_first_stage_refuses_what_a_late_one_could_not_use(unrun, changes, cause):
    with pytest.raises(InputError, match=cause):
        unrun.set(changes).call("plan")
