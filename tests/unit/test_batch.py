"""The command on many files."""

import csv
import io
import json
import os

import numpy as np
import pytest
import soundfile

from pgcc.cli.workers import in_order
from pgcc.output.tables import write_csv
from tests.signals import RATE, planted

QUICK = ["--spacing", 0.2, "--method", "gcc-phat"]
ODD_NAME = '=1+1, "é"\n.wav'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day").mkdir()
    for name, lag in {"a.wav": 4, "day/b.FLAC": -2, ODD_NAME: 1}.items():
        soundfile.write(name, planted(lag), RATE)
    return tmp_path


def lags_by_file(rows):
    return [(row["file"], round(float(row["tdoa_ms"]) * RATE / 1e3)) for row in rows]


def test_a_batch_goes_on_past_bad_files_and_names_them(run, folder):
    soundfile.write("mono.wav", planted(4)[:, 0], RATE)
    (folder / "text.wav").write_text("no audio")
    files = ["mono.wav", "a.wav", "text.wav", "missing.wav", "day/b.FLAC", ODD_NAME]
    status, out, err = run("estimate", *files, *QUICK, "--summary")
    assert lags_by_file(csv.DictReader(io.StringIO(out))) == [
        ("a.wav", 4),
        ("day/b.FLAC", -2),
        ("'" + ODD_NAME, 1),
    ]
    expected = [
        "mono.wav: the audio is mono",
        "cannot read text.wav",
        "missing.wav: No such file",
        "3 of 6 files failed: mono.wav, text.wav, missing.wav",
    ]
    for line, start in zip(err.splitlines(), expected, strict=True):
        assert line.startswith(f"pgcc-phat: error: {start}")
    assert status == 1


def test_a_folder_gives_each_files_own_frames_and_warnings(run, folder):
    for name in "._a.wav", "notes.txt":
        (folder / name).write_text("no audio")
    for name in "silent1.wav", "silent2.wav":
        soundfile.write(name, np.zeros((RATE, 2)), RATE)
    status, out, err = run("estimate", ".", *QUICK, "--json")
    by_file = {}
    for row in json.loads(out):
        by_file.setdefault(row.pop("file").removeprefix("./"), []).append(row)
    assert list(by_file) == [ODD_NAME, "a.wav", "day/b.FLAC", "silent1.wav", "silent2.wav"]
    assert by_file["a.wav"] == json.loads(run("estimate", "a.wav", *QUICK, "--json")[1])
    assert [line.split(": ")[2] for line in err.splitlines()] == ["./silent1.wav", "./silent2.wav"]
    assert status == 0


@pytest.mark.parametrize(
    ("width", "options"), [(1, []), (2, ["--side-by-side", "--channels", "0,2"])]
)
def test_files_can_be_the_channels_of_one_recording(run, width, options):
    for index, channel in enumerate(planted(4).T):
        soundfile.write(f"{index}.wav", np.tile(channel[:, None], width), RATE)
    found = json.loads(
        run("estimate", "0.wav", "1.wav", *QUICK, *options, "--summary", "--json")[1]
    )
    assert found["tdoa_ms"] == pytest.approx(0.25, abs=0.004)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([".", "--spacing", 20], "centimetres"),
        ([".", *QUICK, "--plot", "a.png"], "one recording"),
        ([".", *QUICK, "--raw", "s16le,16000,2"], "no file that ends in"),
        (["a.wav", "-", *QUICK], "one of several"),
    ],
)
def test_a_batch_that_cannot_work_is_refused_once(run, arguments, cause):
    status, out, err = run("estimate", *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


@pytest.mark.parametrize("name", ["a\rb.wav", "a\nb.wav", "007", "a,b;c.wav"])
def test_a_name_stays_one_cell(name):
    write_csv([{"file": name, "frames": 3}], out := io.StringIO(newline=""))
    out.seek(0)
    assert list(csv.reader(out)) == [["file", "frames"], [name, "3"]]


def upper_or_crash(file):
    return os._exit(1) if file == "fatal" else file.upper()


def test_a_file_that_kills_its_worker_costs_only_itself():
    assert list(in_order(upper_or_crash, ["fatal", "b"], "crashed")) == ["crashed", "B"]
