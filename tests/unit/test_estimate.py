"""The right answer, whatever the recording chain did to the audio."""

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

import pgcc
from pgcc.models import runtime
from tests.signals import (
    METHODS,
    RATE,
    assert_finds,
    band,
    delayed,
    in_blocks,
    lags,
    planted,
    speech,
)

every_method = pytest.mark.parametrize("method", METHODS)
# As a delay of zero with no echo may.
may_be_one_signal = pytest.mark.filterwarnings("ignore:the channels may be one signal")


def estimate(audio, method, rate=RATE, spacing_m=0.2, **options):
    return pgcc.estimate(audio, sample_rate=rate, spacing_m=spacing_m, method=method, **options)


@may_be_one_signal
@every_method
@given(lag=st.floats(-9, 9))
def test_a_planted_delay_comes_back(method, lag):
    assert_finds(estimate(planted(lag), method), lag, within=0.05)


@may_be_one_signal
@given(lag=st.floats(-9.3, 9.3))
def test_gcc_phat_places_every_frame_of_any_sound(lag):
    track = estimate(delayed(np.random.default_rng(1).normal(size=RATE), [lag, 0]), "gcc-phat")
    assert track.active.all()
    np.testing.assert_allclose(lags(track), lag, atol=0.05)


def test_conventions():
    track = estimate(planted(4), "pgcc-offline", speed_of_sound=320)
    np.testing.assert_allclose(track.time_s[:3], [0.032, 0.096, 0.160])
    assert len(track) == len(speech()) // 1024
    assert track.summary()["angle_deg"] == pytest.approx(np.degrees(np.arcsin(0.4)), abs=0.5)
    assert track.summary()["tdoa_ms"] == pytest.approx(0.25, abs=0.004)


@every_method
def test_swapping_the_channels_negates_the_answer(method):
    audio = planted(2.6, snr_db=10)
    one, other = (estimate(audio, method, channels=order, gate=False) for order in ((0, 1), (1, 0)))
    np.testing.assert_allclose(one.tdoa_s * RATE, -other.tdoa_s * RATE, atol=0.01)


@every_method
@pytest.mark.parametrize(
    ("spacing_m", "share"), [(0.02, 0.5), (0.046, -0.65), (0.046, 1), (0.2, -1), (1, 0.7), (1, 1)]
)
def test_small_and_large_pairs_up_to_their_limit(method, spacing_m, share):
    lag = share * spacing_m / 343 * RATE
    track = estimate(planted(lag), method, spacing_m=spacing_m)
    assert_finds(track, lag, within=0.12)
    assert np.abs(lags(track)).max() <= spacing_m / 343 * RATE + 1e-9


def test_gcc_phat_takes_pairs_past_the_networks_range():
    assert_finds(estimate(planted(120.4), "gcc-phat", spacing_m=3), 120.4)


@every_method
@pytest.mark.parametrize("gains", [(1e-20, 1e-20), (1e20, 1e20), (1, 1e-4)])
def test_gain_changes_nothing(method, gains):
    plain, scaled = estimate(planted(3.3), method), estimate(planted(3.3) * gains, method)
    np.testing.assert_allclose(scaled.tdoa_s * RATE, plain.tdoa_s * RATE, atol=0.01)


def hum(audio, mains_hz, harmonics):
    time_s = np.arange(len(audio))[:, None] / RATE
    return audio + sum(
        np.sin(2 * np.pi * mains_hz * k * time_s) / k for k in range(1, harmonics + 1)
    )


HISS = np.random.default_rng(4).normal(0, 0.03, (len(speech()) + RATE, 2))
DAMAGE = {
    "offset": lambda audio: audio + 5,
    "hum": lambda audio: hum(audio, 50, 1),
    "buzz": lambda audio: hum(audio, 60, 6),
    "opposed buzz": lambda audio: audio + 0.02 * hum(0 * audio, 60, 40) * [1, -1],
    "one faint channel": lambda audio: (np.pad(audio, [(RATE, 0), (0, 0)]) + HISS / 30) * [1, 0.01],
    "telephone band": lambda audio: band(audio, 300, 3400),
    "low band": lambda audio: band(audio, 0, 1500),
    "upsampled": lambda audio: soxr.resample(soxr.resample(audio, RATE, 8000), 8000, RATE),
    "clipped": lambda audio: np.clip(audio, -0.03, 0.03),
    "full-scale int16": lambda audio: np.clip(audio * 2e5, -32768, 32767).astype(np.int16),
    "uint8": lambda audio: (audio * 250 + 128).astype(np.uint8),
    "leading silence": lambda audio: np.pad(audio, [(RATE, 0), (0, 0)]),
}


@every_method
@pytest.mark.parametrize("damage", DAMAGE)
def test_no_false_peak_at_zero(method, damage):
    assert_finds(estimate(DAMAGE[damage](planted(-5.4)), method), -5.4, within=0.15)


# In a pause, pgcc-frame takes some frames of such a buzz for a voice; the model card says so.
@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-causal", "pgcc-offline"])
def test_a_buzz_up_to_3_khz_with_a_pause(method):
    audio = hum(np.pad(planted(-5.4), [(RATE, 0), (0, 0)]) * 30 + HISS, 50, 60)
    assert_finds(estimate(audio, method), -5.4)


@pytest.mark.parametrize("rate", [8000, 11_025, 44_100, 192_000])
@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
def test_any_rate(method, rate):
    assert_finds(estimate(planted(3.3, rate), method, rate), 3.3)


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", "PCM_24"), ("b c.flac", "PCM_16"), ("é.aiff", "FLOAT"), ("raw.RAW.ogg", "VORBIS")],
)
def test_files_in_any_format(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, delayed(speech(), [9, 0, 1, 4]), RATE, subtype)
    assert_finds(pgcc.estimate(tmp_path / name, spacing_m=0.2, channels=(3, 1)), 4, within=0.2)


def test_one_file_a_microphone(tmp_path):
    audio, paths = planted(3.3), [tmp_path / "0.wav", tmp_path / "1.wav"]
    for path, channel in zip(paths, audio.T, strict=True):
        soundfile.write(path, channel, RATE, "FLOAT")
    np.testing.assert_array_equal(
        pgcc.estimate(paths, spacing_m=0.2).tdoa_s, estimate(audio, "pgcc-offline").tdoa_s
    )


@pytest.mark.parametrize("method", METHODS[:3])
@given(
    sizes=st.lists(st.integers(97, 9000), min_size=1, max_size=4),
    rate=st.sampled_from([RATE, 44_100]),
)
def test_a_stream_gives_the_numbers_of_the_whole_file(method, sizes, rate):
    audio = planted(3.3, rate, snr_db=10)
    whole = estimate(audio, method, rate)
    track = in_blocks(pgcc.Stream(rate, 0.2, method=method), audio, [0, 1, *sizes])
    np.testing.assert_array_equal(track.time_s, whole.time_s)
    np.testing.assert_allclose(track.tdoa_s, whole.tdoa_s, atol=1e-7)
    np.testing.assert_allclose(track.std_s, whole.std_s, atol=1e-7)


def test_a_stream_survives_a_reused_buffer_and_a_refused_block():
    audio, buffer, stream, parts = (
        planted(3.3)[:20_000],
        np.empty((500, 2), np.float32),
        pgcc.Stream(RATE, 0.2),
        [],
    )
    for block in np.split(audio, 40):
        with pytest.raises(ValueError, match="NaN"):
            stream.push(block * np.nan)
        buffer[:] = block
        parts.append(stream.push(buffer))
    np.testing.assert_allclose(
        pgcc.Track.joined(parts).tdoa_s, estimate(audio, "pgcc-causal").tdoa_s, atol=1e-7
    )


@pytest.mark.parametrize("method", METHODS[2:])
def test_a_new_talker_is_followed_within_three_frames(method):
    first, second = planted(6, snr_db=20)[4096 : 20 * 1024], planted(-4, snr_db=20)[4096:]
    found = estimate(np.concatenate([first, second]), method, gate=False).tdoa_s * RATE
    np.testing.assert_allclose(found[2:15], 6, atol=0.5)
    np.testing.assert_allclose(found[18:], -4, atol=0.5)


def test_a_loud_fan_is_not_taken_for_the_talker():
    talker = np.pad(planted(5), [(2 * RATE, 2 * RATE), (0, 0)])
    rush = band(np.random.default_rng(2).normal(size=(len(talker), 1)), 50, 2500)[:, 0]
    track = estimate(
        talker + delayed(rush, [-6, 0]) * speech().std() / rush.std() / 3, "pgcc-offline"
    )
    assert not track.active[:28].any()
    assert np.mean(np.abs(lags(track) - 5) < 1) > 0.95


def test_the_shipped_weights_are_small_and_name_their_speakers():
    assert runtime.SHIPPED.stat().st_size <= 1_000_000
    assert len(runtime.load(runtime.SHIPPED).card.speakers) == 175


def test_gcc_phat_can_be_tracked():
    audio, settings = planted(3, snr_db=0), {"sample_rate": RATE, "spacing_m": 0.2, "gate": False}
    errors = [
        np.abs(pgcc.estimate(audio, method=method, **settings).tdoa_s * RATE - 3).mean()
        for method in ("gcc-phat", "gcc-phat-causal", "gcc-phat-offline")
    ]
    assert errors[0] > errors[1] > errors[2]
    with pytest.raises(pgcc.InputError, match="a stream can use gcc-phat-causal"):
        pgcc.Stream(RATE, 0.2, method="gcc-phat-offline")
