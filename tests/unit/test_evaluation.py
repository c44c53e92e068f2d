"""Estimators and peers on labelled recordings whose truth was planted."""

from unittest import mock

import numpy as np
import pytest

import pgcc
from pgcc.estimation.methods import resolve
from pgcc.geometry.pair import Pair
from pgcc.lab import estimators
from pgcc.lab.evaluation import folders, peers, trials
from pgcc.lab.evaluation.candidates import registered
from pgcc.lab.evaluation.methods import scenario_candidates
from pgcc.lab.scenarios.settings import Scenario
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.settings import Signal
from pgcc.labelled.folder import read_folder
from pgcc.labelled.recording import Label, LabelledRecording
from pgcc.labelled.scoring import score_recording
from pgcc.models.runtime import SHIPPED
from tests.project import SQUARE_M, example, write_labelled_folder
from tests.signals import RATE, from_direction, planted, speech

NETWORK = TrainedNetwork.of("pgcc", "Shipped", [SHIPPED])


def recording(audio, array, **truth):
    return LabelledRecording(
        name="planted",
        audio=audio,
        sample_rate=RATE,
        array=array,
        labels=(Label(**truth),),
        dry=speech(),
    )


def pair_recording(audio, lag):
    return recording(audio, pgcc.MicArray.pair(0.2), tdoa_s=lag / RATE)


@pytest.mark.parametrize("lag", [-7.3, 2.5])
def test_the_manuals_estimator_finds_a_planted_delay(lag):
    with mock.patch.dict(estimators.REGISTERED):
        exec(example("estimators.py"), dict(vars(estimators)))
        roth = registered("roth", RATE, 1024).method
    trial = trials.pair_trial(roth, pair_recording(planted(lag), lag))
    error = np.abs(trial.answer - trial.truth)[trial.speech] * RATE / 1e3
    assert np.median(error) < 0.3
    assert np.mean(error < 1) > 0.8


def test_a_trials_active_frames_are_what_a_user_gets():
    audio = planted(3, snr_db=0)
    trial = trials.pair_trial(resolve("pgcc-frame", "frame"), pair_recording(audio, 3))
    track = pgcc.estimate(audio, sample_rate=RATE, spacing_m=0.2, method="pgcc-frame")
    assert 0 < trial.active.mean() < 1
    np.testing.assert_array_equal(np.where(trial.active, trial.answer, np.nan), track.tdoa_s * 1e3)
    assert trial.warned is False


def test_a_warning_is_counted():
    dead = pair_recording(planted(3) * [1, 0], 3)
    assert trials.pair_trial(resolve("gcc-phat", "frame"), dead).warned


@pytest.mark.parametrize("name", peers.ALGORITHMS)
def test_peers_get_the_arrays_channels_and_offsets(name):
    audio = from_direction(SQUARE_M, 110)
    audio[:, 2] = np.roll(audio[:, 2], 3)
    array = pgcc.MicArray(SQUARE_M, channels=[4, 3, 2, 1], offsets_s=[0, 0, 3 / RATE, 0])
    shuffled = recording(np.column_stack([0 * audio[:, 0], audio[:, ::-1]]), array, azimuth_deg=110)
    found = peers.Peer(name, shuffled).bearings(np.array([5, 10]), "offline")
    np.testing.assert_allclose(found.azimuth_deg, 110, atol=3)


@pytest.mark.parametrize("azimuth", [50, 310])
def test_peers_are_not_blamed_for_a_lines_mirror_image(azimuth):
    line_m = [[0, 0], [0.05, 0], [0.1, 0]]
    heard = recording(from_direction(line_m, azimuth), pgcc.MicArray(line_m), azimuth_deg=azimuth)
    found = peers.Peer("srp-phat", heard).bearings(np.array([5, 10]), "offline")
    assert score_recording(heard, found).figures()["within_10_deg"] == 1


def test_a_network_that_does_not_fit_the_array_is_named_and_the_rest_are_scored(tmp_path):
    wide_m = [[0, 0], [1.5, 0], [0, 1.5]]
    folder = read_folder(write_labelled_folder(tmp_path / "hall", [40], wide_m))
    found = folders.score(folder, [NETWORK])
    assert "1.5 m" in found["left_out"]["pgcc-offline"]
    scored = {row["estimator"] for row in found["rows"]}
    assert {"gcc-phat-refined", "srp-phat-frame"} <= scored - {"pgcc-offline"} == scored


def test_the_bundled_recordings_are_labelled_folders_within_their_budget():
    bundled = SHIPPED.parents[1] / "data/recordings"
    robot, ring = (read_folder(bundled / name) for name in ("walker-robot", "respeaker-usb"))
    assert sorted(label.azimuth_deg for (label,) in robot.labels.values()) == [*range(0, 360, 45)]
    assert len(ring) == 3
    files = [file for folder in (robot, ring) for file in folder.path.iterdir()]
    assert sum(file.stat().st_size for file in files) <= 4_000_000


def candidates(microphones, frame_length=1024, **scenario):
    scenario = Scenario(room="test", rt60_s=[0], snr_db=[10], **scenario)
    signal = Signal(sample_rate=RATE, frame_length=frame_length, spacing_m=0.2)
    with mock.patch.dict(estimators.REGISTERED):
        exec(example("estimators.py"), dict(vars(estimators)))
        found = scenario_candidates(scenario, signal, [NETWORK], microphones)
    return {each.name: each for each in found}


def test_a_dense_ring_scores_our_network_and_registered_estimators():
    turns = np.arange(16) * np.pi / 8
    ring_m = 0.045 * np.column_stack([np.cos(turns), np.sin(turns)])  # neighbours are 1.8 cm apart
    found = candidates(pgcc.MicArray(ring_m), ring={"microphones": 16, "diameter_m": 0.09})
    assert {name for name, each in found.items() if each.left_out} == {"gcc-phat", "zero"}
    heard = recording(from_direction(ring_m, 70), pgcc.MicArray(ring_m), azimuth_deg=70)
    for name in ("roth", "pgcc-offline"):
        trial = trials.array_trial(found[name].method, heard)
        assert np.median(np.abs(trial.answer - trial.truth)[trial.speech]) < 5


def test_a_network_is_left_out_of_a_spacing_that_it_does_not_fit():
    found = candidates({Pair(0.2), Pair(1.5)})
    assert found["pgcc-frame"].left_out == "made for a spacing of 0.02 to 1 m"
    assert found["roth"].left_out is None


def test_the_baseline_also_runs_on_frames_as_long_as_a_networks():
    assert candidates({Pair(0.2)}, 512)["gcc-phat-64ms"].method.frame_length == 1024
    assert "gcc-phat-64ms" not in candidates({Pair(0.2)})


def test_a_pair_is_not_blamed_for_a_talker_behind_it():
    ears_m = [[0, 0.09], [0, -0.09]]
    heard = recording(from_direction(ears_m, 140), pgcc.MicArray(ears_m), azimuth_deg=140)
    trial = trials.array_trial(resolve("pgcc-offline", "offline"), heard)
    np.testing.assert_allclose(trial.answer[trial.active], 140, atol=3)
