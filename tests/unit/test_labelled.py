"""Labelled folders, and the commands that score and calibrate on them."""

import csv
import io
import json

import numpy as np
import pytest
import soundfile

import pgcc
from benchmarks.scenes import ring
from pgcc.calibration.calibrate import calibrate
from pgcc.geometry.array_file import load_array, to_toml
from pgcc.geometry.vectors import unit_vectors, wrapped
from pgcc.lab.rooms.sphere import sphere_responses
from pgcc.labelled.folder import read_folder
from pgcc.labelled.recording import Label, LabelledRecording
from pgcc.labelled.scoring import overall, score_recording
from tests.signals import RATE, delayed, from_direction, speech

SQUARE = ring(4, 0.04)
AROUND = range(10, 360, 45)


def write_folder(path, mics_m, audio_by_label):
    rows = ["file,azimuth_deg"]
    for index, (label, audio) in enumerate(audio_by_label.items()):
        soundfile.write(path / f"{index}.wav", audio, RATE, "FLOAT")
        rows.append(f"{index}.wav,{label}")
    (path / "labels.csv").write_text("\n".join(rows))
    (path / "array.toml").write_text(to_toml(pgcc.MicArray(mics_m)))
    return path


def test_scores_by_hand():
    """Two talkers for two frames, one for two more, and nobody in the last two."""
    labels = (Label(azimuth_deg=358, elevation_deg=10, end_s=4), Label(azimuth_deg=90, end_s=2))
    recording = LabelledRecording(
        name="", audio=None, sample_rate=RATE, array=pgcc.MicArray(SQUARE), labels=labels
    )
    found = pgcc.Bearings(
        time_s=np.arange(6) + 0.5,
        azimuth_deg=np.array([2.0, 110, 90, 358, 358, 0]),
        elevation_deg=np.full(6, 13.0),
        std_deg=np.array([1.0, 9, 9, 1, 9, 1]),
        mirror_deg=np.full(6, np.nan),
        active=np.array([1, 1, 1, 0, 1, 0], bool),
    )
    score = score_recording(recording, found)
    assert score.figures() == pytest.approx(
        {
            "frames": 6,
            "active_frames": 4,
            "error_deg": (4 + 20) / 2,
            "elevation_error_deg": 3,
            "within_10_deg": 1 / 4,
            "missed": 4 / 6,
            "false": 2 / 6,
            "summary_error_deg": 4,
            "summary_within_10_deg": 1,
            "warned": 0,
        }
    )
    assert overall([score, score]).figures() == score.figures() | {"frames": 12, "active_frames": 8}


def test_the_score_command(run, tmp_path):
    heard = from_direction(SQUARE, 100)
    write_folder(tmp_path, SQUARE, {100: heard, 200: heard, "": heard, 50: 0 * heard})
    status, out, err = run("score", tmp_path)
    right, wrong, nobody, silent, total = csv.DictReader(io.StringIO(out))
    assert (status, err) == (0, "pgcc-phat: warning: 3.wav: the recording is silent\n")
    assert float(right["error_deg"]) < 1
    assert float(right["missed"]) < 0.3 < float(wrong["false"]) == float(nobody["false"])
    assert (right["false"], wrong["missed"], silent["missed"], nobody["missed"]) == (*"011", "")
    assert (total["file"], total["summary_within_10_deg"]) == ("overall", "0.3333")

    turned = tmp_path / "turned.toml"
    turned.write_text(to_toml(pgcc.MicArray(np.roll(SQUARE, -1, axis=0))))
    report = json.loads(run("score", tmp_path, "--array", turned, "--json")[1])
    assert report["files"][1]["error_deg"] == pytest.approx(10, abs=1)
    assert report["overall"]["warned"] == 0.25


@pytest.fixture
def one_file(tmp_path):
    (tmp_path / "near").mkdir()
    soundfile.write(tmp_path / "near/a b.wav", np.zeros((3 * RATE, 4)), RATE)
    (tmp_path / "array.toml").write_text(to_toml(pgcc.MicArray(SQUARE)))
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        "file,azimuth_deg,start_s\nnear/a b.wav,347.5,1.5\n",
        "\ufeffDevice\r\n\r\nFile;Azimuth (deg);Start_s;notes\r\nnear\\a b.wav;-12,5;1,5;x\r\n;;",
        'start_s\tfile\tazimuth_deg\n1.5\t"./near/a b.wav"\t\N{MINUS SIGN}12.5\N{DEGREE SIGN}',
    ],
)
def test_labels_as_people_save_them(one_file, text):
    (one_file / "labels.csv").write_text(text, "utf-8", newline="")
    (recording,) = read_folder(one_file)
    (label,) = recording.labels
    assert (recording.name, label.azimuth_deg, label.start_s) == ("near/a b.wav", 347.5, 1.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,angle\nnear/a b.wav,3", "names the columns file, azimuth_deg"),
        ("file,azimuth_deg\nb.wav,3", "line 2: there is no file 'b.wav'"),
        ("file,azimuth_deg\n../b.wav,3", "must lie in the folder"),
        ("file,azimuth_deg\nnear/a b.wav,12,5", "decimal point"),
        ("file,azimuth_deg\nnear/a b.wav,left", "azimuth_deg must be a plain number"),
        ("file,azimuth_deg,elevation_deg\nnear/a b.wav,3,120", "elevation_deg must be"),
        ("file,azimuth_deg,start_ms\nnear/a b.wav,3,120", "start_ms must be start_s"),
        ("file,azimuth_deg,stop_s\nnear/a b.wav,3,1", "stop_s must be end_s"),
        ("file,azimuth_deg,start_s\nnear/a b.wav,3,120", "the file lasts 3 s"),
        ("file,azimuth_deg,start_s,end_s\nnear/a b.wav,3,2,1", "not after"),
        ("file,azimuth_deg\nnear/a b.wav,3\nnear/a b.wav,3", "line 3: an earlier line"),
    ],
)
def test_bad_labels_name_their_cause(one_file, text, cause):
    (one_file / "labels.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        list(read_folder(one_file))


def test_calibration_finds_scale_rotation_order_and_offsets(run, tmp_path):
    def heard(azimuth_deg):
        lags = -1.25 * SQUARE @ unit_vectors(azimuth_deg - 20) / 343 * RATE
        return delayed(speech(), lags + np.array([0, 2.5, 0, 300]))[:, [0, 2, 1, 3]]

    write_folder(tmp_path, SQUARE, {azimuth: heard(azimuth) for azimuth in AROUND})
    status, out, err = run("calibrate", tmp_path, "--output", tmp_path / "mine.toml", "--json")
    errors = json.loads(out)["overall"]
    assert (status, errors["before_deg"] > 30, errors["after_deg"] < 1) == (0, True, True)
    assert float(err.partition("rotation ")[2].split()[0]) == pytest.approx(20, abs=0.3)

    array = load_array(tmp_path / "mine.toml")
    assert array.channels == (0, 2, 1, 3)
    assert array.across_m == pytest.approx(0.1, rel=0.01)
    np.testing.assert_allclose(np.multiply(array.offsets_s, RATE), [0, 2.5, 0, 300], atol=0.05)
    found = pgcc.locate(heard(123), sample_rate=RATE, array=array)
    assert found.summary()["azimuth_deg"] == pytest.approx(123, abs=1.5)


def test_a_true_array_is_left_as_it_is_and_a_wrong_label_is_named(tmp_path):
    audio = {azimuth: from_direction(SQUARE, azimuth) for azimuth in AROUND}
    write_folder(tmp_path, SQUARE, audio | {77: from_direction(SQUARE, 260)})
    with pytest.warns(pgcc.SignalWarning, match="8.wav does not fit its label"):
        found = calibrate(tmp_path)
    np.testing.assert_allclose(found.array.mics_m, SQUARE, atol=5e-4)
    assert (found.array.channels, found.array.offsets_s, found.array.body) == (None, None, None)
    assert found.after_deg["8.wav"] > 170


def test_delays_that_depend_on_direction_are_learned(tmp_path):
    def heard(azimuth_deg):
        own_deg = azimuth_deg - np.arange(4) * 90
        bulge = 0.25 * np.sin(np.radians(3 * own_deg))
        return delayed(speech(), bulge - SQUARE @ unit_vectors(azimuth_deg) / 343 * RATE)

    write_folder(tmp_path, SQUARE, {azimuth: heard(azimuth) for azimuth in range(7, 360, 30)})
    found = calibrate(tmp_path)
    assert found.array.corrections_s
    assert max(found.after_deg.values()) < 3 < np.mean(list(found.before_deg.values()))


def test_a_head_from_its_impulse_responses(run, tmp_path):
    ears = np.array([[0, 0.09, 0], [0, -0.09, 0]])

    def responses(azimuth_deg):
        return sphere_responses(0.09, ears @ unit_vectors(azimuth_deg) / 0.09).T

    write_folder(tmp_path, ears, {azimuth: responses(azimuth) for azimuth in range(-88, 90, 16)})
    soundfile.write(voice := tmp_path / "voice.flac", speech(), RATE)
    assert "--play" in run("score", tmp_path)[2]
    assert run("calibrate", tmp_path, "--output", head := tmp_path / "head.toml")[0] == 0

    def summary_within_10_deg(*options):
        out = run("score", tmp_path, "--play", voice, "--json", *options)[1]
        return json.loads(out)["overall"]["summary_within_10_deg"]

    assert summary_within_10_deg() < 0.85 < summary_within_10_deg("--array", head)
    assert abs(wrapped(load_array(head).front_deg)) < 2


@pytest.mark.parametrize(
    ("labels", "output", "cause"),
    [
        ([0, 90, 180], "new.toml", "4 or more directions"),
        ([0, 2, 4, 180, 183], "new.toml", "well apart"),
        (AROUND, "array.toml", "no earlier calibration"),
        (AROUND, "0.wav", "must end in .toml"),
    ],
)
def test_calibration_refuses_and_loses_nothing(run, tmp_path, labels, output, cause):
    write_folder(tmp_path, SQUARE, {azimuth: from_direction(SQUARE, azimuth) for azimuth in labels})
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, err = run("calibrate", tmp_path, "--output", tmp_path / output)
    assert (status, cause in err) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_inverted_channel_is_not_calibrated_away(run, tmp_path):
    audio = {azimuth: from_direction(SQUARE, azimuth) * [1, -1, 1, 1] for azimuth in AROUND}
    status, _, err = run("calibrate", write_folder(tmp_path, SQUARE, audio), "--output", "new.toml")
    assert (status, "opposite polarity" in err) == (1, True)


def test_microphones_above_one_another_keep_their_channels(tmp_path):
    cube = np.array(list(np.ndindex(2, 2, 2))) * 0.06
    audio = {azimuth: from_direction(cube, azimuth, seed=azimuth) for azimuth in AROUND}
    assert calibrate(write_folder(tmp_path, cube, audio)).array.channels is None


def test_a_calibration_that_does_not_hold_leaves_the_earlier_one(run, tmp_path):
    heard = dict(zip(AROUND, [190, 10, 280, 55, 325, 145, 100, 235], strict=True))
    audio = {label: from_direction(SQUARE, azimuth) for label, azimuth in heard.items()}
    (mine := tmp_path / "mine.toml").write_text("# Made by pgcc-phat calibrate.")
    status, _, err = run("calibrate", write_folder(tmp_path, SQUARE, audio), "--output", mine)
    assert (status, "no calibration holds" in err) == (1, True)
    assert mine.read_text() == "# Made by pgcc-phat calibrate."
