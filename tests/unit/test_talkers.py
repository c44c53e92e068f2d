"""Several talkers at once, and talkers who move."""

import csv
import io
import json
import tracemalloc
from functools import cache

import numpy as np
import pytest
import soundfile

import pgcc
from pgcc.geometry.directions import directions_for
from pgcc.geometry.vectors import unit_vectors, wrapped
from pgcc.lab.data.corpus import audio_files, read_mono
from pgcc.lab.meetings import scenes
from pgcc.lab.meetings.rendering import Shoebox
from pgcc.multitalker.identities import NOBODY, Identities
from pgcc.multitalker.paths import Paths
from pgcc.multitalker.peaks import Peak
from tests.signals import RATE, ROOT, from_direction, in_blocks, in_room
from tests.unit.test_sounds import SOUNDS

SQUARE = 0.04 * unit_vectors(90 * np.arange(4))
ARRAYS = {
    "square": SQUARE,
    "triangle of 20 cm": 0.115 * unit_vectors(120 * np.arange(3)),
    "ring of 16": 0.1 * unit_vectors(22.5 * np.arange(16)),
    "solid": 0.07 * unit_vectors(60 * np.arange(6), 35 * (-1) ** np.arange(6)),
}
MICS = [part for x, y, _ in SQUARE for part in ("--mic", f"{x:.4f},{y:.4f}")]
VOICES, FRAMES = ("allison", "carlo", "june", "ivrvoice"), 80
tracked = pytest.mark.parametrize("method", ["pgcc-causal", "pgcc-offline"])


@cache
def voice(name):
    files = audio_files(ROOT / "data/speech" / name)[:5]
    return np.concatenate([each / each.std() for each in (read_mono(f, RATE) for f in files)])


def scene(mics_m, *talkers, frames=FRAMES):
    """Each talker is an azimuth, or a first and a last one; and the frames that they talk in."""
    centre, sources = np.array([3, 2.6, 1]), []
    for name, (azimuths_deg, *spans) in zip(VOICES, talkers, strict=False):
        talks = np.zeros(frames, "f4")
        for first, end in spans or [(8, frames)]:
            talks[first:end] = 1
        ends_deg = np.resize(azimuths_deg, 2)
        path_m = centre + 1.5 * unit_vectors(np.linspace(*ends_deg, frames), 20)
        dry = np.resize(voice(name), 1024 * frames) * talks.repeat(1024)
        sources.append(scenes.Talker(dry, path_m))
    rng = np.random.default_rng(0)
    room = Shoebox(np.array([6.5, 5, 2.8]), 0.3, centre + mics_m, quick=True)
    noise = 0.1 * rng.standard_normal((1024 * frames, len(mics_m)), np.float32)
    return scenes.meeting(room, sources, noise, rng)


def talkers(audio, mics_m=SQUARE, **options):
    return pgcc.talkers(audio, sample_rate=RATE, mics_m=mics_m, **options)


def directions(found):
    return [row["azimuth_deg"] for row in found.summary()]


@tracked
@pytest.mark.parametrize("array", ARRAYS)
def test_two_at_once_are_both_heard_most_of_the_time(array, method):
    truth = scene(ARRAYS[array], [40], [150])
    summary = talkers(truth.audio, ARRAYS[array], method=method).summary()
    summary.sort(key=lambda row: row["azimuth_deg"])
    assert [row["azimuth_deg"] for row in summary] == pytest.approx([40, 150], abs=4)
    assert [row["elevation_deg"] for row in summary] == pytest.approx([20, 20], abs=10)
    spoken_s = 0.064 * truth.talks.sum(axis=0)
    assert [row["speaking_s"] for row in summary] == pytest.approx(spoken_s, rel=0.25)


def test_a_line_gives_each_talker_once_with_their_mirror_image():
    line = np.outer([-0.12, -0.04, 0.04, 0.12], [1, 0, 0])
    with pytest.warns(pgcc.SignalWarning, match="mirror_deg"):
        summary = talkers(scene(line, [70], [245]).audio, line).summary()
    found = sorted((row["azimuth_deg"], row["mirror_deg"]) for row in summary)
    np.testing.assert_allclose(found, [(70, 290), (115, 245)], atol=5)


@tracked
def test_four_round_a_table_keep_their_ids(method):
    seats = [359, (5, 35), (125, 155)], [85, (30, 65)], [170, (60, 95)], [265, (95, 128)]
    found = talkers(scene(SQUARE, *seats, frames=160).audio, method=method)
    assert wrapped(np.subtract(directions(found), [359, 85, 170, 265])) == pytest.approx(0, abs=4)
    assert set(found.talker[found.time_s > 8.6]) == {0}


@tracked
@pytest.mark.parametrize("call", [pgcc.locate, pgcc.talkers])
def test_a_walker_is_not_trailed_and_the_std_covers_the_truth(call, method):
    truth = scene(SQUARE, [(300, 420)])
    found = call(truth.audio, sample_rate=RATE, mics_m=SQUARE, method=method)
    frames = (found.time_s[found.active] / 0.064).astype(int)
    error = wrapped(found.azimuth_deg[found.active] - truth.azimuth_deg[frames, 0])
    assert abs(np.median(error)) < 2  # a quarter of a second would be 6 degrees
    assert np.mean(np.abs(error) < 2 * found.std_deg[found.active]) > 0.9
    assert call is pgcc.locate or set(found.talker) == {0}


def test_a_radio_that_plays_music_is_no_talker_in_the_pauses():
    radio = in_room(np.resize(SOUNDS["a tune"], 1024 * FRAMES), SQUARE, 250)
    found = talkers(scene(SQUARE, [60, (10, 45)]).audio + radio / 2)
    assert directions(found) == pytest.approx([60], abs=4)


@pytest.mark.parametrize("sizes", [[1024], [700, 5000, 33]])
def test_a_stream_gives_the_numbers_of_the_file(sizes):
    audio = scene(SQUARE, [40], [(150, 220)]).audio
    whole, streamed = talkers(audio, method="pgcc-causal"), pgcc.TalkerStream(RATE, SQUARE)
    for name, column in in_blocks(streamed, audio, sizes).columns().items():
        np.testing.assert_allclose(column, whole.columns()[name], atol=0.02)


def test_a_long_meeting_takes_no_more_memory_than_a_short_one():
    audio, stream = scene(SQUARE, [40], [150]).audio, pgcc.TalkerStream(RATE, SQUARE)
    tracemalloc.start()
    try:
        held = [(len(stream.push(audio)), tracemalloc.get_traced_memory()[0]) for _ in range(10)]
    finally:
        tracemalloc.stop()
    assert held[-1][0] > FRAMES
    assert held[-1][1] < held[3][1] + 50_000


def test_a_dead_microphone_is_left_out_and_swapped_ones_give_no_answer():
    ring = 0.046 * unit_vectors(60 * np.arange(6))
    audio = scene(ring, [40], [150]).audio
    with pytest.warns(pgcc.SignalWarning, match="channel 2 is dead"):
        found = talkers(audio * (np.arange(6) != 2), ring)
    assert sorted(directions(found)) == pytest.approx([40, 150], abs=4)
    with pytest.warns(pgcc.SignalWarning, match="fit no direction"):
        assert not len(talkers(from_direction(ring, 70)[:, [0, 2, 1, 3, 4, 5]], ring))


def test_without_the_gate_every_frame_has_a_row():
    found = talkers(scene(SQUARE, [40, (30, 60)]).audio, gate=False)
    assert len(np.unique(found.time_s)) == FRAMES
    assert set(found.talker[~found.active]) == {-1}
    assert np.isfinite(found.azimuth_deg).all()


def test_a_method_that_hears_one_frame_or_any_sound_is_refused():
    for method in ("gcc-phat-offline", "pgcc-frame"):
        with pytest.raises(pgcc.InputError, match="use locate"):
            talkers(np.zeros((RATE, 4)), method=method)


@pytest.mark.parametrize("context", ["causal", "offline"])
def test_a_walker_who_passes_an_empty_seat_keeps_their_id(context):
    paths = [[100]] * 20 + [[50 + 2 * step] for step in range(50)] + [[100, 150]] * 10
    frames = [[Peak(3, azimuth, 2) for azimuth in frame] for frame in paths]
    named = Identities(context).push(frames, last=True)
    assert [[talker for talker, _ in frame] for frame in named] == [
        *[[0]] * 20,
        *[[1]] * 50,
        *[[0, 1]] * 10,
    ]


@pytest.mark.parametrize("context", ["causal", "offline"])
def test_paths_give_every_row_in_order_however_the_frames_are_pushed(context):
    directions = directions_for(pgcc.MicArray(SQUARE), 343, RATE)
    walker = [[(0, Peak(3, (350 + frame) % 360, 2))] for frame in range(60)]
    seated, nobody = [(1, Peak(3, 100, 2))], [(NOBODY, Peak(-9, 5, 50))]
    named = [each + seated for each in walker] + [nobody] * 70 + [seated] * 30
    scores = np.zeros((len(named), *directions.prior.shape), "f4")
    whole = Paths(directions, context).push(named, scores, last=True)
    assert whole.talker.tolist() == [talker for frame in named for talker, _ in frame]
    off_deg = wrapped(whole.azimuth_deg - [peak.azimuth_deg for x in named for _, peak in x])
    assert np.median(np.abs(off_deg[whole.talker == 0])) < 0.5
    assert np.abs(off_deg[whole.talker == 1]).max() < 0.1
    paths = Paths(directions, context)
    parts = [paths.push([each], scores[:1], last=False) for each in named]
    parts.append(paths.push([], scores[:0], last=True))
    pieces = np.concatenate([each.azimuth_deg for each in parts])
    np.testing.assert_allclose(wrapped(pieces - whole.azimuth_deg), 0, atol=1e-3)


def test_the_command_prints_rows_a_summary_turns_and_a_picture(run, tmp_path):
    truth = scene(SQUARE, [40, (8, 45)], [150, (35, FRAMES)])
    soundfile.write(file := tmp_path / "my meeting.wav", truth.audio, RATE, "FLOAT")
    rows = list(csv.DictReader(io.StringIO(run("talkers", file, *MICS)[1])))
    assert list(rows[0]) == ["time_s", "talker", "azimuth_deg", "std_deg", "elevation_deg"]

    rttm, picture = tmp_path / "out.rttm", tmp_path / "out.svg"
    options = "--summary", "--json", "--rttm", rttm, "--plot", picture
    summary = json.loads(run("talkers", file, *MICS, *options)[1])
    assert [each["azimuth_deg"] for each in summary] == pytest.approx([40, 150], abs=4)
    turns = [line.split() for line in rttm.read_text().splitlines()]
    assert {(each[0], each[1], len(each)) for each in turns} == {("SPEAKER", "my_meeting", 10)}
    for each in summary:
        own = [turn for turn in turns if turn[7] == f"talker{each['talker']}"]
        assert sum(float(turn[4]) for turn in own) == pytest.approx(each["speaking_s"])
        assert float(own[0][3]) == pytest.approx(each["first_s"])
        assert f"talker {each['talker']}" in picture.read_text()


def test_with_no_talker_the_output_is_an_empty_table(run, tmp_path):
    soundfile.write(file := tmp_path / "quiet.wav", scene(SQUARE).audio, RATE)
    status, out, err = run("talkers", file, *MICS, "--rttm", rttm := tmp_path / "out.rttm")
    assert (status, out.split(",")[:2], rttm.read_text()) == (0, ["time_s", "talker"], "")
    assert "found no speech" in err
    assert json.loads(run("talkers", file, *MICS, "--summary", "--json")[1]) == []


def test_score_counts_found_and_invented_talkers(run, tmp_path):
    soundfile.write(tmp_path / "two.wav", scene(SQUARE, [40], [150]).audio, RATE)
    (tmp_path / "array.toml").write_text(f"mics_m = {SQUARE.round(4).tolist()}\n")
    labels = "".join(f"two.wav,{azimuth}\n" for azimuth in (42, 250, 300, 330))
    (tmp_path / "labels.csv").write_text(f"file,azimuth_deg\n{labels}")
    total = json.loads(run("score", tmp_path, "--talkers", "--json")[1])["overall"]
    assert (total["found"], total["invented"]) == (0.25, 0.5)


@pytest.mark.parametrize("context", ["causal", "offline"])
@pytest.mark.parametrize("log_odds", [-0.5, 2])
def test_a_peak_that_slides_between_seats_takes_no_id_along(context, log_odds):
    def seated(azimuth_deg):
        return [[Peak(3, azimuth_deg, 2)]] * 40

    sliding = [[Peak(log_odds, azimuth_deg, 5)] for azimuth_deg in (128, 142, 143, 150, 150)]
    frames = seated(168) + seated(122) + sliding + seated(160) + seated(122)
    named = Identities(context).push(frames, last=True)
    assert [named[frame][0][0] for frame in (39, 79, 124, 164)] == [0, 1, 0, 1]
