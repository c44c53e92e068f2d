"""truth.csv as people save it, and the scenes that it makes."""

from collections import Counter

import numpy as np
import pytest
import soundfile

from pgcc import InputError
from pgcc.lab.data.corpus import Utterance
from pgcc.lab.scenarios import measured
from pgcc.lab.scenarios.measured_scenes import measured_scenes
from tests.signals import RATE

HEADER = "file,first_channel,second_channel,spacing_m,tdoa_ms"
LAGS = {"a": 4, "b": -6, "c": 8, "d": -3, "e": 5}


def write_rooms(folder, lags=LAGS, factor=1):
    (folder / "office").mkdir(parents=True)
    for name, lag in lags.items():
        response = np.eye(200)[[60 + lag, 60]].T / 2
        soundfile.write(folder / f"office/{name}.wav", response, RATE, "FLOAT")
    lines = [f"office/{name}.wav,0,1,0.2,{factor * lag / 16}" for name, lag in lags.items()]
    (folder / "truth.csv").write_text("\n".join([HEADER, *lines]) + "\n")
    return folder


def scenes(folder, utterances, with_noise=False):
    speech = [Utterance(f"u{index}", "x", "test", "x.wav", 1) for index in range(utterances)]
    return list(measured_scenes(folder, speech, RATE, with_noise=with_noise))


@pytest.mark.parametrize(("utterances", "rounds"), [(2, 1), (5, 1), (7, 2)])
def test_every_pair_is_scored_equally_often(tmp_path, utterances, rounds):
    found = scenes(write_rooms(tmp_path), utterances)
    lags = Counter(round(scene.tdoa_s[0] * RATE) for scene in found)
    assert lags == dict.fromkeys(LAGS.values(), rounds)
    assert len({scene.name for scene in found}) == utterances


def test_noise_plays_from_another_place(tmp_path):
    for scene in scenes(write_rooms(tmp_path), 5, with_noise=True):
        talker, noise = (np.subtract(*measured.onsets(each)) for each in scene.responses)
        assert talker == round(scene.tdoa_s[0] * RATE)
        assert noise in LAGS.values()
        assert abs(noise - talker) >= 2


def test_with_no_other_place_noise_comes_from_all_around(tmp_path):
    (scene,) = scenes(write_rooms(tmp_path, {"a": 4}), 1, with_noise=True)
    first, second = scene.responses[1]
    correlation = (
        np.correlate(first, second, "full") / np.linalg.norm(first) / np.linalg.norm(second)
    )
    assert np.abs(correlation).max() < 0.15


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffFile;First channel;Second channel;Spacing (m);TDOA (ms)\r\n"
        "office\\b.wav;0;1;0,2;-0,375",
        f"Our rooms\n\n{HEADER},notes\n"
        " office/b.wav, 0.0, 1.0, 0.20, \N{MINUS SIGN}0.375,door\n,,,,\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_pair(tmp_path, text):
    (write_rooms(tmp_path) / "truth.csv").write_text(text)
    (pair,) = measured.read_pairs(tmp_path)
    assert (pair.file, pair.channels, pair.spacing_m) == ("office/b.wav", (0, 1), 0.2)
    assert pair.tdoa_s == -0.000375


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("office/z.wav,0,1,0.2,0", "there is no file 'office/z.wav'"),
        ("office/a.wav,1,0,0.2,4", "tdoa_ms is 4, but sound crosses 0.2 m in 0.583 ms"),
        ("office/a.wav,1,0,20,0", "spacing_m must be a plain number from 0.001 to 5"),
        ("office/a.wav,1,0,0.2,", "tdoa_ms must be a plain number"),
        ("office/a.wav,1,0,0,2,-0,25", "more values than columns"),
        ("office/a.wav,1,1,0.2,0", "both channels are 1"),
        ("office/a.wav,0.5,1,0.2,0", "first_channel must be a whole number"),
        ("office/a.wav,1,2,0.2,0", "office/a.wav has no channel 2"),
        ("office/a.wav,0,1,0.2,0.25", "an earlier line has these channels"),
    ],
)
def test_a_bad_last_line_is_refused_however_few_utterances_there_are(tmp_path, line, cause):
    with (write_rooms(tmp_path) / "truth.csv").open("a") as file:
        file.write(line)
    with pytest.raises(InputError, match=f"line 7: {cause}"):
        scenes(tmp_path, 1)


@pytest.mark.parametrize(
    ("factor", "slip"), [(-1, "has the opposite sign"), (0.001, "is in seconds")]
)
def test_a_slip_in_every_label_is_named(tmp_path, factor, slip):
    with pytest.raises(InputError, match=slip):
        scenes(write_rooms(tmp_path, factor=factor), 1)
