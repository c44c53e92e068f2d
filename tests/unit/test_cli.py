import csv
import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from subprocess import PIPE

import numpy as np
import pytest
import soundfile

import pgcc
from tests.encoding import as_int16, by_ffmpeg, wav_header
from tests.signals import RATE, ROOT, from_direction, planted

COMMAND = [sys.executable, "-m", "pgcc"]
QUICK = ["--spacing", "0.2", "--method", "gcc-phat"]


@pytest.fixture
def talk(tmp_path):
    soundfile.write(tmp_path / "talk.wav", np.pad(planted(4), [(8192, 0), (0, 0)]), RATE)
    return str(tmp_path / "talk.wav")


def test_csv_and_json_hold_the_librarys_numbers(run, talk):
    track = pgcc.estimate(talk, spacing_m=0.2)
    status, out, err = run("estimate", talk, "--spacing", 0.2)
    rows = list(csv.DictReader(io.StringIO(out)))
    assert (status, err, list(rows[0])) == (
        0,
        "",
        ["time_s", "tdoa_ms", "angle_deg", "std_ms", "active"],
    )
    np.testing.assert_allclose(
        [float(row["tdoa_ms"] or "nan") for row in rows], track.tdoa_s * 1e3, atol=1e-5
    )
    frames = json.loads(run("estimate", talk, "--spacing", 0.2, "--json")[1])
    assert [frame["active"] for frame in frames] == track.active.tolist()
    assert frames[0]["tdoa_ms"] is None


def test_summary_and_plot(run, talk, tmp_path):
    _, out, _ = run(
        "estimate", talk, "--spacing", 0.2, "--summary", "--json", "--plot", tmp_path / "a.png"
    )
    assert json.loads(out)["tdoa_ms"] == pytest.approx(0.25, abs=0.004)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_locate_takes_negative_coordinates(run, tmp_path):
    mics = [(0.03, 0), (-0.03, 0.03), (-0.03, -0.03)]
    soundfile.write(tmp_path / "three.wav", from_direction(mics, 222), RATE)
    places = [word for x, y in mics for word in ("--mic", f"{x},{y}")]
    _, out, _ = run(
        "locate", tmp_path / "three.wav", *places, "--summary", "--plot", tmp_path / "a.svg"
    )
    assert float(next(csv.DictReader(io.StringIO(out)))["azimuth_deg"]) == pytest.approx(222, abs=2)
    assert "azimuth" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--spacing", "20"], "centimetres"),
        (["--spacing", "20cm"], "no unit"),
        (["--spacing", "0,2"], "decimal point"),
        ([], "--spacing"),
        (["missing.wav", "--spacing", "0.2", "--side-by-side"], "missing.wav: No such file"),
        (["--spacing", "0.2", "--channels", "1,2"], "no channel 2"),
        (["--spacing", "0.2", "--plot", "no/folder.png"], "no folder"),
        (["--spacing", "0.2", "--plot", "talk.wav"], "must end in"),
        (["--spacing", "0.2", "--method", "missing.onnx"], "missing.onnx"),
        (["--spacing", "0.2", "--raw", "s16le,16000,2"], "has a header"),
        (["--spacing", "0.2", "--raw", "s16le,16000"], "such as s16le,48000,6"),
        (["--spacing", "0.2", "--raw", "int16,16000,2"], "not one of u8"),
        (["--spacing", "0.2", "--raw", "s16le,16000,0"], "0 channels"),
    ],
)
def test_a_refusal_is_one_line(run, talk, arguments, cause):
    status, out, err = run("estimate", talk, *arguments)
    assert status != 0
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


@pytest.mark.parametrize("claimed", [0, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_standard_input_prints_each_frame_as_it_completes(run, talk, claimed):
    samples = soundfile.read(talk, dtype="int16")[0].tobytes()
    with subprocess.Popen(
        [*COMMAND, "estimate", "-", "--spacing", "0.2"], stdin=PIPE, stdout=PIPE
    ) as live:
        live.stdin.write(wav_header(claimed) + samples[:4096])
        live.stdin.flush()
        first = live.stdout.readline() + live.stdout.readline()
        live.stdin.write(samples[4096:])
        live.stdin.close()
        found = first + live.stdout.read()
    expected = run("estimate", talk, "--spacing", 0.2, "--method", "pgcc-causal")[1]
    tables = [
        np.genfromtxt(io.StringIO(text), delimiter=",", skip_header=1)
        for text in (found.decode(), expected)
    ]
    np.testing.assert_allclose(*tables, atol=0.011)


@pytest.mark.parametrize(
    ("number", "raw"), [(signal.SIGINT, []), (signal.SIGTERM, ["--raw", "s16le,16000,2"])]
)
def test_a_signal_ends_a_stalled_live_run_with_its_summary(number, raw):
    audio = as_int16(np.pad(planted(4), [(0, 4 * RATE), (0, 0)]))
    command = [*COMMAND, "estimate", "-", *QUICK, *raw, "--summary", "--json"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE) as live:
        # The silence is more than a pipe holds, so the speech has been read when this returns.
        live.stdin.write((b"" if raw else wav_header(0x80000000)) + audio.tobytes())
        live.stdin.flush()
        with pytest.raises(subprocess.TimeoutExpired):
            live.wait(0.2)
        live.send_signal(number)
        assert live.wait(30) == 0
        assert json.load(live.stdout)["tdoa_ms"] == pytest.approx(0.25, abs=0.004)


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
def test_the_frames_before_a_bad_sample_are_printed(run, tmp_path, method):
    audio = planted(4)
    audio[20 * 1024 + 600, 1] = np.nan
    soundfile.write(path := tmp_path / "a.wav", audio, RATE, "FLOAT")
    status, out, err = run("estimate", path, "--spacing", 0.2, "--method", method, "--json")
    frames = json.loads(out)
    assert (status, len(frames), err.count("\n")) == (1, 20, 1)
    assert frames[10]["tdoa_ms"] == pytest.approx(0.25, abs=0.01)
    assert "NaN or infinite sample at 1.317 s" in err


@pytest.mark.parametrize(("name", "codec"), [("a.flac", "flac"), ("a.m4a", "aac")])
def test_the_frames_before_damage_are_summed_up(run, tmp_path, name, codec):
    data = bytearray((path := by_ffmpeg(tmp_path / name, planted(4), codec)).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = np.random.default_rng(0).bytes(3000)
    path.write_bytes(data)
    status, out, err = run("estimate", path, *QUICK, "--summary", "--json")
    assert json.loads(out)["tdoa_ms"] == pytest.approx(0.25, abs=0.01)
    assert 0.25 < json.loads(out)["frames"] * 1024 / len(planted(4)) < 0.6
    assert (status, "damaged or cut off after" in err) == (1, True)


@pytest.mark.parametrize("way", ["name", "symbolic link", "hard link", "standard input"])
def test_a_plot_never_overwrites_an_input(run, talk, tmp_path, monkeypatch, way):
    plot = tmp_path / "a.png"
    (os.symlink if way == "symbolic link" else os.link)(talk, plot)
    before = plot.read_bytes()
    with open(talk) as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        source = {"name": plot, "standard input": "-"}.get(way, talk)
        status, out, err = run("estimate", source, *QUICK, "--plot", plot)
    assert (status, out, plot.read_bytes()) == (1, "", before)
    assert "is an input" in err


def test_a_closed_pipe_ends_quietly(talk):
    with subprocess.Popen(
        [*COMMAND, "estimate", talk, "--spacing", "0.2"], stdout=PIPE, stderr=PIPE
    ) as writer:
        writer.stdout.close()
        assert (writer.stderr.read(), writer.wait()) == (b"", 0)


@pytest.mark.parametrize("name", ["estimate", "talkers"])
def test_the_readme_shows_real_output(run, monkeypatch, tmp_path, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    command, shown = re.search(
        rf"\$ pgcc-phat ({name} .*)\n([^`$]*)", (ROOT / "README.md").read_text()
    ).groups()
    found = run(*shlex.split(command))[1]
    assert found.splitlines()[0] == shown.splitlines()[0]
    np.testing.assert_allclose(
        *(np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1) for text in (found, shown)),
        rtol=2e-3,
        atol=0.011 * (name == "talkers"),  # its degrees have two decimals
    )


def test_the_presets_are_listed_and_each_can_be_printed_and_used(run, tmp_path):
    listed = {row["name"]: row for row in csv.DictReader(io.StringIO(run("arrays")[1]))}
    assert listed["respeaker-usb-4"]["channels"] == "1 2 3 4"
    (mine := tmp_path / "mine.toml").write_text(run("arrays", "respeaker-4")[1])
    mics = [(-0.0405, 0), (0, 0.0405), (0.0405, 0), (0, -0.0405)]
    soundfile.write(four := tmp_path / "four.wav", from_direction(mics, 222, 30), RATE)
    found = json.loads(run("locate", four, "--array", mine, "--summary", "--json")[1])
    assert (found["azimuth_deg"], found["elevation_deg"]) == pytest.approx((222, 30), abs=3)
