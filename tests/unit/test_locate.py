import json

import numpy as np
import onnx
import pytest
import soxr
from threadpoolctl import threadpool_info, threadpool_limits

import pgcc
from benchmarks.scenes import ring
from pgcc.estimation.methods import Method
from pgcc.evidence.gcc import gcc_phat
from pgcc.geometry.vectors import wrapped
from pgcc.io.band import BandMeter
from pgcc.models import runtime
from tests.signals import METHODS, RATE, from_direction, in_blocks, in_room, speech

SQUARE = [(0, 0), (0.046, 0), (0.046, 0.046), (0, 0.046)]
ARRAYS = {
    "square": SQUARE,
    "circle": ring(6, 0.045),
    "thin triangle": [(1, 1), (1.2, 1), (1.03, 1.05)],
    "sixteen": ring(16, 0.1),
    "wide": ring(4, 0.45),
    "tetrahedron": [(0, 0, 0), (0.08, 0, 0), (0.04, 0.07, 0), (0.04, 0.02, 0.06)],
}


def locate(audio, mics_m, **options):
    return pgcc.locate(audio, sample_rate=RATE, mics_m=mics_m, **options)


def assert_points(bearings, azimuth_deg, within=3):
    found = bearings.azimuth_deg[bearings.active]
    assert bearings.active.mean() > 0.3
    assert ((found >= 0) & (found < 360)).all()
    assert np.mean(np.abs(wrapped(found - azimuth_deg)) < 2 * within) > 0.85
    assert abs(wrapped(bearings.summary()["azimuth_deg"] - azimuth_deg)) < within


@pytest.mark.parametrize("array", ARRAYS)
@pytest.mark.parametrize(("azimuth_deg", "elevation_deg"), [(0, 0), (127, 50), (251, -25)])
def test_any_geometry_and_any_height(array, azimuth_deg, elevation_deg):
    mics = ARRAYS[array]
    assert_points(locate(from_direction(mics, azimuth_deg, elevation_deg), mics), azimuth_deg)


@pytest.mark.parametrize("method", METHODS[:3])
def test_each_method_and_its_stream(method):
    audio = from_direction(SQUARE, 301)
    whole = locate(audio, SQUARE, method=method)
    assert_points(whole, 301)
    live = in_blocks(pgcc.ArrayStream(RATE, SQUARE, method=method), audio, [700, 5000])
    np.testing.assert_allclose(live.azimuth_deg, whole.azimuth_deg, atol=0.01)


def test_a_model_of_the_first_release_scores_each_pair_by_itself(tmp_path):
    model = onnx.load(runtime.SHIPPED)
    card = json.loads(model.metadata_props[0].value)
    del card["shares_cues"]
    model.metadata_props[0].value = json.dumps(card)
    onnx.save(model, path := tmp_path / "old.onnx")
    assert_points(locate(from_direction(SQUARE, 301), SQUARE, method=path), 301)


def test_a_fault_that_begins_late_is_found_alike_in_a_file_and_a_stream():
    mics = ARRAYS["circle"]
    audio = in_room(np.resize(speech(), 500 * 1024), mics, 200)
    audio[200 * 1024 :, 1] *= -1
    with pytest.warns(pgcc.SignalWarning, match="polarity"):
        whole = locate(audio, mics, method="pgcc-causal")
    assert_points(whole, 200)
    with pytest.warns(pgcc.SignalWarning, match="polarity"):
        live = in_blocks(pgcc.ArrayStream(RATE, mics), audio, [1024, 20_000])
    np.testing.assert_allclose(live.azimuth_deg, whole.azimuth_deg, atol=0.01)


def test_blas_has_one_thread_during_a_call_and_its_own_afterwards(monkeypatch):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def evidence(pair, frame_length):
        during.append(min(threads()))
        return gcc_phat(pair, frame_length)

    during = []
    monkeypatch.setattr(BandMeter, "add", lambda *_: during.append(min(threads())))  # the input
    with threadpool_limits(2):
        audio = soxr.resample(from_direction(SQUARE, 0), RATE, 48_000)
        pgcc.locate(audio, sample_rate=48_000, mics_m=SQUARE, method=Method(evidence))
        assert (set(during), threads()) == ({1}, {2})


def test_channels_pick_the_microphones():
    audio = from_direction(SQUARE, 40)
    assert_points(
        locate(np.hstack([0 * audio[:, :1], audio[:, ::-1]]), SQUARE, channels=(4, 3, 2, 1)), 40
    )


@pytest.mark.parametrize(
    ("step", "azimuth_deg", "reported"),
    [((1, 0), 300, 60), ((0, -1), 20, 160), ((0.6, 0.8), 100, 100)],
)
def test_a_line_tells_a_half_plane_and_says_so(step, azimuth_deg, reported):
    line = np.outer([0, 0.05, 0.1, 0.15], step)
    with pytest.warns(pgcc.SignalWarning, match="half plane"):
        bearings = locate(from_direction(line, azimuth_deg), line)
    assert_points(bearings, reported)
    summary = bearings.summary()
    assert min(abs(summary[key] - azimuth_deg) for key in ("azimuth_deg", "mirror_deg")) < 3


@pytest.mark.parametrize("hiss", [0, 1e-4])
@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
def test_a_dead_microphone_is_named_and_left_out(method, hiss):
    audio = from_direction(SQUARE, 200)
    audio[:, 2] = hiss * np.random.default_rng(5).normal(size=len(audio))
    with pytest.warns(pgcc.SignalWarning, match="channel 2 is dead") as caught:
        assert_points(locate(audio, SQUARE, method=method), 200)
    assert len(caught) == 1


def test_an_inverted_microphone_does_not_bend_the_answer():
    with pytest.warns(pgcc.SignalWarning, match="polarity"):
        assert_points(locate(from_direction(SQUARE, 200) * [1, -1, 1, 1], SQUARE), 200)


def test_live_microphones_in_a_line_give_no_confident_side():
    mics = [(0, 0), (0.05, 0), (0.1, 0), (0.05, 0.05)]
    with pytest.warns(pgcc.SignalWarning, match="dead") as caught:
        assert not locate(from_direction(mics, 250) * [1, 1, 1, 0], mics).active.any()
    assert "in a line" in str(caught[-1].message)


@pytest.mark.parametrize(("gains", "cause"), [([0, 0, 0, 0], "silent"), ([1, 1, 0, 0], "dead")])
def test_too_few_live_microphones(gains, cause):
    with pytest.warns(pgcc.SignalWarning, match=cause):
        assert not locate(from_direction(SQUARE, 200) * gains, SQUARE).active.any()


def test_of_two_talkers_one_is_reported():
    one, other = from_direction(SQUARE, 100), from_direction(SQUARE, 160, speaker="june", seed=1)
    length = min(len(one), len(other))
    bearings = locate(one[:length] + other[:length], SQUARE)
    found = np.append(bearings.azimuth_deg[bearings.active], bearings.summary()["azimuth_deg"])
    off = np.minimum(np.abs(found - 100), np.abs(found - 160))
    assert off[-1] < 6
    assert np.mean(off < 12) > 0.85


@pytest.mark.parametrize(
    ("mics_m", "cause"),
    [
        ([*SQUARE[:3], SQUARE[1]], "1 and 3 coincide"),
        (np.multiply(SQUARE, 1000), "millimetres"),
        (np.multiply(SQUARE, 50), "no partner"),
        (SQUARE[:3], "4 channels for 3 microphones"),
        (ring(6, 0.05), "4 channels for 6 microphones"),
        (ring(17, 0.2), "2 to 16"),
        ([(0, 0), (0, 1, 2), (1, 1), (1, 0)], "coordinates"),
        ([(0, 0, z / 10) for z in range(4)], "vertical"),
    ],
)
def test_impossible_arrays(mics_m, cause):
    with pytest.raises(ValueError, match=cause):
        locate(from_direction(SQUARE, 0), mics_m)


@pytest.mark.parametrize("array", ["square", "circle", "sixteen"])
@pytest.mark.parametrize("cause", ["is dead", "is only a faint copy"])
def test_a_channel_with_only_a_buzz_or_a_leak_is_named_and_left_out(array, cause):
    audio = in_room(np.resize(speech(), 120 * 1024), ARRAYS[array], 200, snr_db=25)
    time_s, hiss = np.arange(len(audio)) / RATE, np.random.default_rng(0).normal(size=len(audio))
    if cause == "is dead":
        buzz = sum(np.sin(100 * np.pi * k * time_s + k * k) / k**0.5 for k in range(1, 60))
        audio[:, 2] = 1e-3 * hiss
        audio += 0.004 * buzz[:, None]
    else:
        audio[:, 2] = 0.01 * audio[:, 1] + 1e-5 * hiss
    with pytest.warns(pgcc.SignalWarning, match=f"channel 2 {cause}") as caught:
        assert_points(locate(audio, ARRAYS[array]), 200)
    assert len(caught) == 1
