"""What the channels share through their wires has no delay, and is no source dead ahead."""

import numpy as np
import pytest
import soxr
from scipy import signal

import pgcc
from tests.signals import METHODS, RATE, along_y, delayed, in_blocks, in_room, speech

SQUARE = [(0.03, 0), (0, 0.03), (-0.03, 0), (0, -0.03)]


def voice(speaker="carlo"):
    return np.pad(speech(speaker=speaker), (RATE // 2, RATE))


def buzz(hz, samples):
    harmonics = np.arange(1, 7900 // hz)
    wave = np.sin(2 * np.pi * hz / RATE * np.outer(np.arange(samples), harmonics)) @ harmonics**-0.5
    return wave / wave.std()


def wire_noise(kind, samples):
    return np.random.default_rng(1).normal(size=samples) if kind == "hiss" else buzz(kind, samples)


def estimate(audio, spacing_m=0.2, rate=RATE, **options):
    return pgcc.estimate(audio, sample_rate=rate, spacing_m=spacing_m, **options)


@pytest.mark.parametrize("method", ["gcc-phat", "gcc-phat-offline", "pgcc-causal", "pgcc-offline"])
@pytest.mark.parametrize(
    ("kind", "level_db", "sign", "spacing_m"),
    [("hiss", -15, 1, 0.2), ("hiss", -15, -1, 0.1), (217, -25, 1, 0.1), (400, -20, -1, 0.3)],
)
def test_a_shared_hiss_or_buzz_leaves_the_talkers_angle(method, kind, level_db, sign, spacing_m):
    audio = in_room(voice(), along_y(spacing_m), 40)
    audio += 0.05 * 10 ** (level_db / 20) * np.outer(wire_noise(kind, len(audio)), [1, sign])
    track = estimate(audio, spacing_m, method=method)
    assert track.summary()["angle_deg"] == pytest.approx(40, abs=4)
    assert not track.active[3:7].any()  # gcc-phat takes four frames to learn the noise
    assert not track.active[-8:].any()


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
@pytest.mark.parametrize(("kind", "signs"), [("hiss", [1, 1, 1, 1]), (217, [1, -1, 1, -1])])
def test_the_same_in_an_array(method, kind, signs):
    audio = in_room(voice(), SQUARE, 70)
    audio += 0.005 * np.outer(wire_noise(kind, len(audio)), signs)
    found = pgcc.locate(audio, sample_rate=RATE, mics_m=SQUARE, method=method)
    assert found.summary()["azimuth_deg"] == pytest.approx(70, abs=5)
    assert not found.active[-8:].any()


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
def test_a_shared_hiss_alone_is_named(method):
    with pytest.warns(pgcc.SignalWarning, match="share a steady hiss"):
        track = estimate(0.003 * delayed(wire_noise("hiss", 2 * RATE), [0, 0]), method=method)
    assert not track.active.any()


@pytest.mark.parametrize("gain", [1, 0.01])
def test_a_steady_source_dead_ahead_in_a_room_keeps_its_answer(gain):
    audio = gain * in_room(wire_noise("hiss", 2 * RATE), along_y(0.2), 0)
    track = estimate(audio, method="gcc-phat")
    assert track.active.mean() > 0.9
    assert track.summary()["angle_deg"] == pytest.approx(0, abs=0.5)


def copy_of(channel, gain, noise_db=-30, high_pass_hz=None):
    if high_pass_hz:
        filtered = signal.lfilter(*signal.butter(1, high_pass_hz, "high", fs=RATE), channel)
        channel = filtered * channel.std() / filtered.std()
    noise = np.random.default_rng(2).normal(0, channel.std() * 10 ** (noise_db / 20), len(channel))
    return gain * (channel + noise)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("faint", "gain", "high_pass_hz"), [(1, 0.01, None), (0, -0.1, None), (1, 0.003, 6000)]
)
def test_an_unplugged_input_that_picks_up_its_neighbour(method, faint, gain, high_pass_hz):
    audio = in_room(voice(), along_y(0.2), 40)
    audio[:, faint] = copy_of(audio[:, 1 - faint], gain, high_pass_hz=high_pass_hz)
    with pytest.warns(pgcc.SignalWarning, match=f"channel {faint} is only a faint copy") as caught:
        track = estimate(audio, method=method)
    assert len(caught) == 1
    assert not track.active.any()


def test_an_array_does_without_a_leaking_channel():
    audio = in_room(voice(), SQUARE, 70)
    audio[:, 2] = copy_of(audio[:, 1], 0.02)
    with pytest.warns(pgcc.SignalWarning, match="channel 2 is only a faint copy of channel 1"):
        found = pgcc.locate(audio, sample_rate=RATE, mics_m=SQUARE)
    assert found.summary()["azimuth_deg"] == pytest.approx(70, abs=5)


@pytest.mark.parametrize("lag", [0.3, -0.7, 1.3])
def test_a_healthy_channel_at_low_gain_is_no_leak(lag):
    track = estimate(delayed(voice(), [lag, 0]) * [1, 0.01], 0.05)
    assert track.summary()["tdoa_ms"] == pytest.approx(1e3 * lag / RATE, abs=0.004)
    assert track.active.sum() > 20


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
@pytest.mark.parametrize(("spacing_m", "noise_db"), [(0.05, -45), (0.2, -20)])
def test_one_microphone_on_two_inputs_gets_the_answer_and_a_warning(method, spacing_m, noise_db):
    audio = in_room(voice(), along_y(spacing_m), 40)
    audio[:, 1] = copy_of(audio[:, 0], 0.8, noise_db)
    with pytest.warns(pgcc.SignalWarning, match="may be one signal"):
        track = estimate(audio, spacing_m, method=method)
    assert track.summary()["angle_deg"] == pytest.approx(0, abs=1)


@pytest.mark.parametrize("spacing_m", [0.05, 0.2])
def test_a_talker_dead_ahead_in_a_room_gets_no_warning(spacing_m):
    track = estimate(in_room(voice(), along_y(spacing_m), 0), spacing_m)
    assert track.summary()["angle_deg"] == pytest.approx(0, abs=3)


def test_one_microphone_on_all_inputs_of_an_array():
    mono = in_room(voice(), SQUARE[:2], 70)[:, 0]
    with pytest.warns(pgcc.SignalWarning, match="the channels may be one signal"):
        pgcc.locate(delayed(mono, [0] * 4), sample_rate=RATE, mics_m=SQUARE)


def with_dropouts(rate, offset, samples):
    audio = soxr.resample(in_room(voice(), along_y(0.2), -35), RATE, rate) + np.array(offset)
    for start in range(rate // 9, len(audio), rate // 9):
        audio[start : start + samples] = 0
    return audio


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
@pytest.mark.parametrize(
    ("rate", "offset", "samples"), [(RATE, [0.3, 0.3], 64), (44_100, [-0.2, -0.4], 441)]
)
def test_an_offset_with_gaps_of_zeros(method, rate, offset, samples):
    track = estimate(with_dropouts(rate, offset, samples), rate=rate, method=method)
    assert track.summary()["angle_deg"] == pytest.approx(-35, abs=3)
    assert not track.active[-8:].any()


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-causal"])
def test_a_stream_mends_gaps_and_hiss_as_a_file_does(method):
    audio = with_dropouts(RATE, [0.3, 0.3], 200)
    audio += 0.005 * wire_noise("hiss", len(audio))[:, None] * audio.any(axis=1, keepdims=True)
    before, whole = audio.copy(), estimate(audio, method=method)
    streamed = in_blocks(pgcc.Stream(RATE, 0.2, method=method), audio, [1, 77, 130, 2100])
    np.testing.assert_allclose(streamed.tdoa_s, whole.tdoa_s, atol=1e-6)
    np.testing.assert_array_equal(audio, before)


@pytest.mark.filterwarnings("ignore::pgcc.SignalWarning")
@pytest.mark.parametrize("gain", [0, -1])
@pytest.mark.parametrize(("azimuth_deg", "mic"), [(70, 2), (200, 1)])
def test_three_microphones_that_are_left_of_a_square_keep_the_azimuth(azimuth_deg, mic, gain):
    audio = in_room(np.tile(voice(), 8), SQUARE, azimuth_deg)
    audio[len(audio) // 2 :, mic] *= gain
    found = pgcc.locate(audio, sample_rate=RATE, mics_m=SQUARE, method="pgcc-causal")
    later = found.azimuth_deg[-len(found) // 3 :]
    assert np.nanmean(np.abs(later - azimuth_deg)) < 3
