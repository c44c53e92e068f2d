"""Only a talker counts for the network; any sound does for gcc-phat."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
import soxr

import pgcc
from pgcc.estimation.observation import Observation
from pgcc.estimation.speech_gate import SpeechGate
from pgcc.models import runtime
from pgcc.speech.detector import LOOK_AHEAD
from tests.signals import RATE, along_y, delayed, in_blocks, in_room, speech

PAIR = along_y(0.2)
SQUARE = [(0.03, 0), (0, 0.03), (-0.03, 0), (0, -0.03)]
TIME_S = np.arange(4 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(size=len(TIME_S))
tracked = pytest.mark.parametrize("method", ["pgcc-causal", "pgcc-offline"])


def harmonic(hz, count=12):
    phase = 2 * np.pi * np.cumsum(hz + 0 * TIME_S) / RATE
    return np.sin(np.outer(phase, np.arange(1, count + 1))) @ (1 / np.arange(1, count + 1))


NOTES = np.array([0, 4, 7, 5, 9, 7, 12, 2, 4, 0, 7, 11])[(3 * TIME_S).astype(int)]
SOUNDS = {
    "a tune": harmonic(196 * 2 ** (NOTES / 12)) * np.exp(-2 * (3 * TIME_S % 1)),
    "a motor": harmonic(140 + 3 * np.sin(TIME_S), 25) + 0.3 * NOISE,
    "a siren": harmonic(700 + 200 * np.sin(5 * TIME_S), 6),
    "a clock": NOISE * np.exp(-300 * (TIME_S % 0.5)),
}


def estimate(audio, method, rate=RATE, **options):
    return pgcc.estimate(audio, sample_rate=rate, spacing_m=0.2, method=method, **options)


@tracked
@pytest.mark.parametrize("sound", SOUNDS)
def test_a_sound_in_a_room_is_no_talker(method, sound):
    with warnings.catch_warnings(action="ignore", category=pgcc.SignalWarning):
        active = estimate(in_room(SOUNDS[sound], PAIR, 50), method).active
    # With no look-ahead, the first note or two may pass for a vowel.
    assert active[8 * (method == "pgcc-causal") :].mean() < 0.05


@pytest.mark.parametrize("context", ["causal", "offline"])
def test_a_doubtful_frame_counts_only_just_after_sure_speech(context):
    detected = np.repeat([1.0, 8, 1], 40)
    hindsight = np.stack([np.roll(detected, age) for age in range(LOOK_AHEAD + 1)], axis=1)
    seen = Observation(np.empty((120, 0)), np.zeros(120), np.zeros(120, int), speech=hindsight)
    active = SpeechGate(context).push(seen, last=True).presence > 0
    assert np.flatnonzero(active).tolist() == list(range(40, 96))
    buzzing = replace(seen, wire_noise=np.ones(120, bool))
    assert np.sum(SpeechGate(context).push(buzzing, last=True).presence > 0) == 40


def test_an_array_hears_no_talker_in_a_tune_either():
    with pytest.warns(pgcc.SignalWarning, match="found no speech"):
        pgcc.locate(in_room(SOUNDS["a tune"], SQUARE, 50), sample_rate=RATE, mics_m=SQUARE)


@tracked
@pytest.mark.parametrize("sound", ["a tune", "a motor"])
def test_beside_an_equally_loud_sound_the_answers_are_the_talkers(method, sound):
    voice = speech(speaker="june")
    talker = in_room(np.pad(voice, (RATE, 3 * RATE - len(voice))), PAIR, -30)
    rival = in_room(SOUNDS[sound], PAIR, 45)
    track = estimate(talker / talker[RATE:][: len(voice)].std() + rival / rival.std(), method)
    assert track.active.sum() > 0.5 * len(voice) / 1024
    assert np.mean(np.abs(track.angle_deg[track.active] + 30) < 10) > 0.9


@tracked
def test_a_voice_as_high_as_a_childs_is_heard(method):
    adult = speech(speaker="allison")
    tracks = [
        estimate(in_room(voice, PAIR, 20, snr_db=15), method)
        for voice in (adult, soxr.resample(adult, 1.35 * RATE, RATE))
    ]
    assert tracks[1].active.mean() > tracks[0].active.mean() - 0.1 > 0.6


def test_a_speech_detector_is_a_method_with_the_shipped_network():
    audio = in_room(speech(), PAIR, 20)
    own, default = (estimate(audio, each) for each in (runtime.SHIPPED_DETECTOR, "pgcc-offline"))
    np.testing.assert_array_equal(own.tdoa_s, default.tdoa_s)


def clap(at, seed=0):
    burst = np.random.default_rng(seed).normal(size=800) * np.exp(-np.arange(800) / 60)
    return np.pad(burst, (at, RATE + 2048 - at))


@pytest.mark.parametrize("method", ["gcc-phat", "gcc-phat-causal", "gcc-phat-offline"])
@pytest.mark.parametrize("seed", range(8))  # and so where in its frame the clap falls
def test_a_clap_in_a_live_room_is_placed_by_its_start(method, seed):
    angle_deg = 15 * seed - 55
    audio = in_room(clap(2048 + 128 * seed, seed), PAIR, angle_deg, 0.8, snr_db=30, seed=seed)
    track = estimate(audio, method)
    assert track.summary()["angle_deg"] == pytest.approx(angle_deg, abs=2)
    assert 1 <= track.active.sum() <= 3


def test_claps_in_an_array_and_in_a_stream():
    audio = np.vstack([in_room(clap(3000), SQUARE, each, 0.7) for each in (200, 75)])
    whole = pgcc.locate(audio, sample_rate=RATE, mics_m=SQUARE, method="gcc-phat")
    assert whole.azimuth_deg[whole.active][[0, -1]] == pytest.approx([200, 75], abs=3)
    streamed = in_blocks(pgcc.ArrayStream(RATE, SQUARE, method="gcc-phat"), audio, [700, 1500])
    np.testing.assert_allclose(streamed.azimuth_deg, whole.azimuth_deg, atol=0.05)


def test_a_steady_sound_is_heard_again_once_a_claps_echo_has_died():
    steady = 0.1 * in_room(NOISE[: len(clap(0))], PAIR, -40)
    track = estimate(in_room(clap(3000), PAIR, 30) + steady, "gcc-phat")
    assert track.active[-8:].all()


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
@pytest.mark.parametrize(("rate", "low_hz"), [(48_000, 17_000), (32_000, 9000), (96_000, 30_000)])
def test_sound_above_the_band_is_named_and_no_microphone_is_blamed(method, rate, low_hz):
    hz = np.fft.rfftfreq(len(NOISE), 1 / rate)
    high = np.fft.irfft(np.fft.rfft(NOISE) * (np.abs(hz - low_hz - 1500) < 1500))
    with pytest.warns(pgcc.SignalWarning, match="above 8 kHz") as caught:
        estimate(delayed(high, [5, 0]), method, rate)
    assert len(caught) == 1


def test_hiss_over_the_whole_band_is_not_taken_for_sound_above_it():
    with pytest.warns(pgcc.SignalWarning, match="nothing in common"):
        estimate(NOISE.reshape(-1, 2), "gcc-phat", 48_000)


@tracked
def test_a_reflection_that_rivals_the_direct_sound_widens_the_std(method):
    direct, reflection = (delayed(speech(), lags, 40) for lags in ([4, 0], [26, 31]))
    alone, both = (estimate(audio, method) for audio in (direct, direct + 1.5 * reflection))
    assert np.nanmedian(alone.std_s) * RATE < 0.15
    assert np.nanmedian(np.abs(both.tdoa_s - 4 / RATE) / both.std_s) < 2
    assert np.nanmedian(both.std_s) * RATE > 1


@tracked
def test_a_change_of_talker_does_not(method):
    track = estimate(np.vstack([delayed(speech(), [lag, 0]) for lag in (4, -5)]), method)
    assert np.nanquantile(track.std_s, 0.85) * RATE < 0.25
