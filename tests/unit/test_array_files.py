import numpy as np
import pytest

import pgcc
from pgcc.geometry.array_file import load_array, presets, to_toml
from pgcc.geometry.vectors import wrapped
from tests.signals import RATE, assert_finds, from_direction

pytestmark = pytest.mark.filterwarnings("ignore:.*half plane")


def as_the_device_streams(name, azimuth_deg):
    array = load_array(name)
    heard = from_direction(array.mics_m, azimuth_deg)
    audio = np.zeros((len(heard), 8))
    audio[:, array.channels] = heard
    return audio


@pytest.mark.parametrize("name", presets())
def test_every_preset_finds_a_talker(name):
    found = pgcc.locate(as_the_device_streams(name, 140), sample_rate=RATE, array=name)
    assert abs(wrapped(found.summary()["azimuth_deg"] - 140)) < 3


def test_the_usb_respeaker_skips_its_processed_channel_and_has_other_spellings():
    array = load_array("respeaker-usb-4")
    assert (array.channels, array.mics_m[0]) == ((1, 2, 3, 4), (-0.032, 0, 0))
    assert load_array("ReSpeaker_USB_4_mic_array") == array
    assert len(presets()) == 7


def test_channels_replace_an_arrays_own_or_pick_a_pair_of_it():
    audio, name = as_the_device_streams("respeaker-usb-4", 0), "respeaker-usb-4"
    found = pgcc.locate(audio[:, 1:5], sample_rate=RATE, array=name, channels=range(4))
    assert abs(wrapped(found.summary()["azimuth_deg"])) < 2
    track = pgcc.estimate(audio, sample_rate=RATE, array=name, channels=(1, 2))
    assert_finds(track, 0.032 / 343 * RATE)
    assert track.summary()["angle_deg"] == pytest.approx(45, abs=3)
    with pytest.raises(ValueError, match="channels 1, 2, 3, 4; pick two"):
        pgcc.estimate(audio, sample_rate=RATE, array=name)


def test_every_key_survives_a_file_as_windows_saves_it(tmp_path):
    array = pgcc.MicArray(
        [(0, 0.09), (0, -0.09)],
        channels=(3, 1),
        body=pgcc.Sphere(0.085, (0.01, 0)),
        offsets_s=[6.25e-5, 0],
        corrections_s=np.full((2, 4), 1e-6),
        front_deg=0,
    )
    (tmp_path / "my head.toml").write_text(to_toml(array), "utf-8-sig", newline="\r\n")
    assert load_array(tmp_path / "my head.toml") == array


PAIR = "mics_m = [[0, 0], [0, 0.2]]\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs mics_m"),
        ("mics_m = [[0, 0] [1, 0]]", "not valid TOML"),
        ("mics_m = [[0, 0], [0, 200]]", "not millimetres"),
        ("mics_m = [[0, 0], [0, 0,2]]", "all alike"),
        (PAIR + "offset_ms = [1, 0]", "'offset_ms' is unknown.*offsets_s"),
        (PAIR + "offsets_s = [62.5, 0]", "in seconds"),
        (PAIR + "offsets_s = [0.001]", "needs 2 numbers"),
        (PAIR + "channels = [1, 1]", "channels must be"),
        (PAIR + "channels = [true, false]", "channels must be"),
        (PAIR + 'body = "head"', "radius_m = 0.09"),
        (PAIR + "body = {radius_m = 0.2}", "inside the body"),
        (PAIR + "body = {radius_m = 9}", "in metres"),
        (PAIR + "[body]\nradius_m = 0.1\nchannels = [0, 1]", "'channels' is unknown; body"),
        (PAIR + "front_deg = [1, [2]]", "front_deg"),
        (PAIR + 'front_deg = "north"', "front_deg"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ValueError, match=f"bad.toml.*{cause}"):
        load_array(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either array or mics_m"),
        ({"array": "pseye", "mics_m": [(0, 0), (1, 0)]}, "either array or mics_m"),
        ({"array": "kinect"}, "none of matrix-creator"),
        ({"array": [(0, 0), (0.1, 0)]}, "go in mics_m"),
    ],
)
def test_one_array_must_be_given(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pgcc.ArrayStream(RATE, **arguments)
