"""Input that must end in an error, or in inactive frames and a warning."""

import warnings

import numpy as np
import pytest
import soundfile

import pgcc
from pgcc.lab.rooms.acoustics import diffuse
from tests.signals import METHODS, RATE, assert_finds, delayed, in_blocks, planted

AUDIO = planted(3.3)
NOISE = np.random.default_rng(3).normal(size=AUDIO.shape)
NOTHING_TO_MEASURE = {
    "silence": (0 * AUDIO, "silent"),
    "constant": (0 * AUDIO + 0.1, "silent"),
    "dead channel": (AUDIO * [1, 0], "channel 1 is dead"),
    "stuck channel": (AUDIO * [0, 1] + [0.3, 0], "channel 0 is dead"),
    "hissing channel": (AUDIO * [1, 0] + NOISE * [0, 1e-4], "dead"),
    "identical": (AUDIO[:, [0, 0]], "identical"),
    "scaled copy": (AUDIO[:, [0, 0]] * [1, 0.3], "identical"),
    "panned int16": (np.int16(AUDIO[4096:, [0, 0]] * [60_000, 42_000]), "identical"),
    "just beyond": (planted(15.5), "beyond"),
    "inverted": (AUDIO * [1, -1], "polarity"),
    "beyond the spacing": (planted(16.5), "beyond"),
    "far beyond": (planted(-150), "beyond"),
    "unrelated noise": (NOISE, "found no"),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", NOTHING_TO_MEASURE)
def test_inactive_frames_and_a_warning_with_the_cause(method, case):
    audio, cause = NOTHING_TO_MEASURE[case]
    with pytest.warns(pgcc.SignalWarning, match=cause) as caught:
        track = pgcc.estimate(audio, sample_rate=RATE, spacing_m=0.2, method=method)
    assert len(caught) == 1
    assert not track.active.any()
    assert np.isnan([track.tdoa_s, track.angle_deg]).all()
    assert np.isnan(track.summary()["tdoa_ms"])
    with warnings.catch_warnings(action="ignore", category=pgcc.SignalWarning):
        guess = pgcc.estimate(audio, sample_rate=RATE, spacing_m=0.2, method=method, gate=False)
    assert np.isfinite([guess.tdoa_s, guess.angle_deg, guess.std_s]).all()


@pytest.mark.parametrize("case", ["dead channel", "identical", "inverted", "beyond the spacing"])
def test_a_stream_warns_before_it_ends(case):
    audio, cause = NOTHING_TO_MEASURE[case]
    with pytest.warns(pgcc.SignalWarning, match=cause):
        pgcc.Stream(RATE, 0.2).push(audio)


def test_a_stream_of_unrelated_channels_says_so_without_a_flush():
    with pytest.warns(pgcc.SignalWarning, match="microphone dead"):
        pgcc.Stream(RATE, 0.2).push(np.random.default_rng(0).normal(size=(6 * RATE, 2)))


def test_numbers_as_numpy_loads_them():
    assert_finds(pgcc.estimate(AUDIO, sample_rate=np.array(RATE), spacing_m=np.array(0.2)), 3.3)


def test_a_sound_that_is_no_speech_points_to_gcc_phat():
    with pytest.warns(pgcc.SignalWarning, match="no speech.*gcc-phat"):
        track = pgcc.estimate(delayed(NOISE[:, 0], [3, 0]), sample_rate=RATE, spacing_m=0.2)
    assert not track.active.any()


@pytest.mark.parametrize("spacing_m", [0.03, 0.058, 0.2])
def test_noise_from_all_around_is_no_source(spacing_m):
    hz = np.fft.rfftfreq(len(NOISE), 1 / RATE)
    field = np.fft.irfft(diffuse(np.fft.rfft(NOISE.T), hz, spacing_m) / (hz + 100)).T
    with warnings.catch_warnings(action="ignore", category=pgcc.SignalWarning):
        track = pgcc.estimate(field, sample_rate=RATE, spacing_m=spacing_m, method="gcc-phat")
    assert track.active.mean() <= 0.15


def test_centimetres_that_could_be_metres_are_noticed():
    with pytest.warns(pgcc.SignalWarning, match=r"give 0\.046"):
        pgcc.estimate(planted(1.5), sample_rate=RATE, spacing_m=4.6, method="gcc-phat")


def test_spare_channels_are_mentioned():
    with pytest.warns(pgcc.SignalWarning, match="4 channels; using 0 and 1"):
        assert_finds(pgcc.estimate(np.hstack([AUDIO, NOISE]), sample_rate=RATE, spacing_m=0.2), 3.3)


MALFORMED = [
    ({"source": AUDIO[:, 0]}, "mono"),
    ({"source": AUDIO[:, :1]}, "mono"),
    ({"source": AUDIO.T}, "transpose"),
    ({"source": AUDIO[None]}, "shape"),
    ({"source": AUDIO + 0j}, "integers or floats"),
    ({"source": AUDIO[:1000]}, "too short"),
    ({"source": AUDIO[:0]}, "too short"),
    ({"source": np.insert(AUDIO, 8000, [0, np.nan], axis=0)}, r"channel 1 has a NaN.* 0\.500 s"),
    ({"source": np.insert(AUDIO, 5, np.inf, axis=0)}, "infinite"),
    ({"sample_rate": None}, "needs its sample_rate"),
    ({"sample_rate": 16}, "sample rate must be"),
    ({"spacing_m": 20}, r"give 0\.2"),
    ({"spacing_m": 4.6}, r"gcc-phat.*give 0\.046"),
    ({"spacing_m": 1.2}, "gcc-phat"),
    ({"spacing_m": 0.01}, "gcc-phat"),
    *[({"spacing_m": bad}, "spacing is in metres") for bad in (0, -0.2, np.nan, "0.2", True)],
    *[({"channels": bad}, "channels must be") for bad in ((0, 0), (0,), (-1, 0), 1, (0.5, 1))],
    ({"channels": (0, 2)}, "no channel 2"),
    ({"method": "gcc"}, "is not gcc-phat"),
    ({"speed_of_sound": 0}, "speed of sound"),
]


@pytest.mark.parametrize(("change", "cause"), MALFORMED)
def test_malformed_input_is_refused_with_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        pgcc.estimate(**{"source": AUDIO, "sample_rate": RATE, "spacing_m": 0.2} | change)


def test_streams_refuse_what_they_cannot_do():
    with pytest.raises(ValueError, match="whole recording"):
        pgcc.Stream(RATE, 0.2, method="pgcc-offline")
    stream = pgcc.Stream(RATE, 0.2)
    stream.push(AUDIO)
    with pytest.raises(ValueError, match="earlier ones had 2"):
        stream.push(np.zeros((10, 3)))
    in_blocks(stream, AUDIO, [5000])
    assert len(stream.flush()) == 0
    with pytest.raises(ValueError, match="flushed"):
        stream.push(AUDIO)


def test_files_that_cannot_be_used(tmp_path):
    def estimate(*names, **options):
        return pgcc.estimate([tmp_path / name for name in names], spacing_m=0.2, **options)

    for name, audio, rate in [
        ("a.wav", AUDIO[:, 0], RATE),
        ("b.wav", AUDIO[:, 1], 8000),
        ("c.flac", AUDIO, RATE),
    ]:
        soundfile.write(tmp_path / name, audio, rate)
    (tmp_path / "cut.flac").write_bytes((tmp_path / "c.flac").read_bytes()[:30_000])
    (tmp_path / "text.wav").write_text("no audio")
    with pytest.raises(FileNotFoundError):
        estimate("missing.wav")
    for names, cause in [
        (["a.wav"], "mono"),
        (["a.wav", "b.wav"], "b.wav has 8000 Hz"),
        (["text.wav"], "text.wav"),
        (["cut.flac"], "cut off"),
    ]:
        with pytest.raises(ValueError, match=cause):
            estimate(*names)
    with pytest.raises(ValueError, match="file has 16000 Hz"):
        estimate("c.flac", sample_rate=48_000)
    (tmp_path / "text.onnx").write_text("no model")
    with pytest.raises(ValueError, match="not a model"):
        estimate("c.flac", method=tmp_path / "text.onnx")


@pytest.mark.parametrize("container", ["WAV", "AIFF", "RF64", "W64", "AU"])
def test_a_truncated_file_gives_what_it_has_and_says_so(tmp_path, container):
    path = tmp_path / "cut"
    soundfile.write(path, AUDIO, RATE, format=container)
    path.write_bytes(path.read_bytes()[:90_001])
    with pytest.warns(pgcc.SignalWarning, match="truncated"):
        assert_finds(pgcc.estimate(path, spacing_m=0.2), 3.3)
