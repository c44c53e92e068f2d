"""Bodies, rough measures, offsets, and geometry that cannot be right or cannot decide."""

import numpy as np
import pytest
from scipy import signal

import pgcc
from benchmarks.scenes import Scene, recorded, ring
from pgcc.geometry.vectors import unit_vectors, wrapped
from pgcc.lab.rooms.sphere import sphere_responses
from tests.signals import METHODS, RATE, assert_finds, delayed, from_direction, in_blocks, planted
from tests.signals import speech as spoken

pytestmark = pytest.mark.filterwarnings("ignore::pgcc.SignalWarning")  # results carry them

SQUARE = ring(4, 0.032)
EARS = np.array([[0, -0.0875, 0], [0, 0.0875, 0]])
LINE = np.outer([0, 0.04, 0.08, 0.12], [1, 0, 0])


def locate(audio, mics_m=None, **options):
    return pgcc.locate(audio, sample_rate=RATE, mics_m=mics_m, **options)


def estimate(audio, **options):
    return pgcc.estimate(audio, sample_rate=RATE, **options)


def off_deg(found, azimuth_deg):
    assert found.active.mean() > 0.3
    return abs(wrapped(found.summary()["azimuth_deg"] - azimuth_deg))


def on_sphere(mics_m, azimuth_deg):
    radius_m = np.linalg.norm(mics_m[0])
    responses = sphere_responses(radius_m, mics_m @ unit_vectors(azimuth_deg) / radius_m)
    return recorded(spoken(), responses, 25, np.random.default_rng(0))


def in_room(mics_m, azimuth_deg, distance_m, rt60_s):
    rng = np.random.default_rng(azimuth_deg)
    room = Scene.drawn(rng, 0, 2.5, 0, rt60_s).room
    scene = Scene(room, rt60_s, distance_m * unit_vectors(azimuth_deg, 10))
    return recorded(spoken(), scene.in_free_air(mics_m - mics_m.mean(axis=0)), 25, rng)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("spacing_m", "share"), [(0.046, 1.5), (0.2, -1.05), (0.2, 1.5), (1, 1.3)])
def test_a_delay_past_the_limit_is_true_and_has_no_angle(method, spacing_m, share):
    lag = share * spacing_m / 343 * RATE
    track = estimate(planted(lag), spacing_m=spacing_m, method=method)
    assert_finds(track, lag, within=0.15)
    assert np.isnan(track.summary()["angle_deg"])
    (warning,) = track.warnings
    fits_m = float(warning.partition("would fit ")[2].split()[0])
    assert fits_m == pytest.approx(abs(share) * spacing_m, rel=0.03)


def test_without_the_gate_such_a_delay_still_has_a_best_guess():
    track = estimate(planted(-12), spacing_m=0.2, gate=False)
    assert (track.angle_deg[track.active] == -90).all()
    assert track.past_limit[track.active].all()


TETRAHEDRON = 0.025 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])


@pytest.mark.parametrize("azimuth_deg", [0, 47, 200])
@pytest.mark.parametrize(
    ("mics_m", "scale"),
    [(SQUARE, 1.3), (ring(6, 0.046), 1.5), (ring(3, 0.1), 1.18), (TETRAHEDRON, 1.4)],
)
def test_an_array_that_is_larger_than_stated(mics_m, scale, azimuth_deg):
    found = locate(from_direction(scale * mics_m, azimuth_deg), mics_m)
    assert off_deg(found, azimuth_deg) < 3
    (warning,) = found.warnings
    assert float(warning.split()[3]) == pytest.approx(scale, abs=0.04)
    assert np.isnan(found.summary()["elevation_deg"]) == (mics_m is not TETRAHEDRON)


@pytest.mark.parametrize("azimuth_deg", [0, 17, 45, 248])
@pytest.mark.parametrize(("count", "radius_m"), [(4, 0.04), (4, 0.1), (5, 0.06), (8, 0.05)])
def test_a_ring_on_a_sphere_that_is_not_stated(count, radius_m, azimuth_deg):
    mics_m = ring(count, radius_m)
    assert off_deg(locate(on_sphere(mics_m, azimuth_deg), mics_m), azimuth_deg) < 5


@pytest.mark.parametrize("radius_m", [0.03, 0.0875, 0.13])
@pytest.mark.parametrize("angle_deg", [-60, 10, 35])
def test_a_stated_sphere_agrees_with_the_exact_solution(radius_m, angle_deg):
    mics_m = EARS / 0.0875 * radius_m
    array = pgcc.MicArray(mics_m, body=pgcc.Sphere(radius_m))
    track = estimate(on_sphere(mics_m, angle_deg), array=array)
    assert track.summary()["angle_deg"] == pytest.approx(angle_deg, abs=7)
    assert not track.warnings


@pytest.mark.parametrize("angle_deg", [-62, 60, 75])
def test_a_head_that_is_not_stated_is_named_from_where_its_delays_reach_the_limit(angle_deg):
    with pytest.warns(pgcc.SignalWarning, match="a head lengthens delays"):
        track = estimate(on_sphere(EARS, angle_deg), spacing_m=0.175)
    assert np.isnan(track.summary()["angle_deg"])


@pytest.mark.parametrize("rate", [RATE, 44_100])
@pytest.mark.parametrize("late", [1, -2.4, 900.5])
def test_a_stated_offset_is_taken_out(late, rate):
    audio, array = planted(3 + late, rate), pgcc.MicArray(EARS, offsets_s=[late / RATE, 0])
    whole = pgcc.estimate(audio, sample_rate=rate, array=array, method="pgcc-causal")
    assert_finds(whole, 3, within=0.05)
    assert len(whole) == len(spoken()) // 1024
    live = in_blocks(pgcc.Stream(rate, array=array), audio, [0, 3, 700, 5000])
    np.testing.assert_allclose(live.tdoa_s, whole.tdoa_s, atol=1e-7)


@pytest.mark.parametrize(
    ("mics_m", "true_deg", "told_deg"),
    [(ring(6, 0.046), 40, 40), (ring(6, 0.046), -40, 40), (TETRAHEDRON, -25, -25)],
)
def test_elevation(mics_m, true_deg, told_deg):
    found = locate(from_direction(mics_m, 130, true_deg), mics_m)
    assert found.summary()["elevation_deg"] == pytest.approx(told_deg, abs=3)
    assert np.isnan(found.elevation_deg[~found.active]).all()
    assert not found.warnings


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("mics_m", "order"),
    [(SQUARE, [0, 2, 1, 3]), (ring(6, 0.046), [3, 1, 4, 0, 2, 5]), (LINE, [0, 2, 1, 3])],
)
def test_channels_out_of_order_get_a_warning_and_no_answer(method, mics_m, order):
    found = locate(from_direction(mics_m, 25)[:, order], mics_m, method=method)
    assert found.active.sum() <= (0 if method == "pgcc-offline" else 2)
    assert any("order" in warning for warning in found.warnings)


def test_two_talkers_are_not_taken_for_a_wrong_order():
    mics_m = ring(4, 0.12)
    one, other = from_direction(mics_m, 20), from_direction(mics_m, 130, speaker="june", seed=1)
    length = min(len(one), len(other))
    found = locate(one[:length] + other[:length], mics_m)
    assert found.active.mean() > 0.7
    assert not found.warnings


@pytest.mark.parametrize("tilt_deg", [25, 51, 90])
@pytest.mark.parametrize("azimuth_deg", [50, 290])
def test_a_board_that_is_not_level_states_its_mirror_image(tilt_deg, azimuth_deg):
    mics_m = SQUARE[:, :1] * [2, 0, 0] + SQUARE[:, 1:2] * 2 * unit_vectors(90, tilt_deg)
    found = locate(from_direction(mics_m, azimuth_deg, 5), mics_m)
    answers = np.array([found.summary()[key] for key in ("azimuth_deg", "mirror_deg")])
    assert np.abs(wrapped(answers - azimuth_deg)).min() < 4
    assert "mirror_deg" in found.warnings[0]


def test_a_stated_front_picks_the_side():
    audio = from_direction(LINE, 300)
    assert off_deg(locate(audio, LINE), 60) < 3
    facing = locate(audio, array=pgcc.MicArray(LINE, front_deg=270))
    assert off_deg(facing, 300) < 3
    assert facing.half_plane_deg == (-180, 0)


@pytest.mark.parametrize("mic", range(4))
@pytest.mark.parametrize("error_m", [0.003, -0.003])
def test_a_line_measured_roughly_is_still_a_line(mic, error_m):
    stated = LINE.copy()
    stated[mic, 1] = error_m
    found = locate(from_direction(LINE, 300), stated)
    assert off_deg(found, 60) < 5
    assert "half plane" in found.warnings[0]


def test_a_line_owns_that_it_cannot_tell_height_from_azimuth():
    found = locate(from_direction(LINE, 20, 30), LINE)
    assert off_deg(found, 20) < 2 * found.summary()["std_deg"] < 20
    assert np.isnan(found.elevation_deg).all()
    assert locate(from_direction(LINE, 90, 30), LINE).summary()["std_deg"] < 2


@pytest.mark.parametrize("azimuth_deg", [40, 250])
def test_two_pairs_further_apart_than_the_network_takes(azimuth_deg):
    mics_m = np.array([(0, 0, 0), (0.1, 0, 0), (0, 1.5, 0), (0.1, 1.5, 0)])
    assert off_deg(locate(in_room(mics_m, azimuth_deg, 2.4, 0.25), mics_m), azimuth_deg) < 5


@pytest.mark.parametrize("distance_m", [0.5, 1.2])
def test_a_talker_among_the_microphones_is_called_near(distance_m):
    mics_m = ring(4, 2.12)
    found = locate(in_room(mics_m, 70, distance_m, 0.25), mics_m, method="gcc-phat")
    assert off_deg(found, 70) < 6
    (warning,) = found.warnings
    assert "near" in warning


@pytest.mark.parametrize("hiss", [0, 0.02])
@pytest.mark.parametrize("dead", [range(8), range(0, 16, 2)])
def test_half_of_a_large_ring_dead(dead, hiss):
    mics_m = ring(16, 0.1)
    audio = from_direction(mics_m, 200)
    audio[:, dead] = hiss * np.random.default_rng(1).normal(size=(len(audio), 8))
    whole = locate(audio, mics_m, method="gcc-phat")
    assert off_deg(whole, 200) < 3
    assert whole.warnings == tuple(f"channel {mic} is dead and is left out" for mic in dead)
    live = in_blocks(pgcc.ArrayStream(RATE, mics_m, method="gcc-phat"), audio, [3000])
    np.testing.assert_allclose(live.azimuth_deg, whole.azimuth_deg, atol=0.01)


def test_a_microphone_that_dies_and_returns():
    audio = np.tile(from_direction(SQUARE, 200), (3, 1))
    audio[len(audio) // 3 : 2 * len(audio) // 3, 1] = 0
    found = locate(audio, SQUARE)
    assert np.mean(np.abs(found.azimuth_deg[found.active] - 200) < 4) > 0.95
    assert found.warnings == ("channel 1 is dead and is left out",)


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
def test_echoes_of_opposite_sign_are_no_wiring_fault(method):
    """Two echoes with one delay between the channels outweigh the direct sound."""
    rng, responses = np.random.default_rng(0), np.zeros((2, 3000))
    responses[:, 200:] = 0.02 * rng.normal(size=(2, 2800)) * np.exp(-np.arange(2800) / 900)
    responses[[0, 1], [20, 10]] = 1
    for start in (260, 410, 530):
        responses[[0, 1], [start, start + 20]] = 0.8, -0.8
    bass = signal.sosfiltfilt(signal.butter(4, 250, fs=RATE, output="sos"), responses, axis=1)
    responses += bass.mean(axis=0) - bass  # as in a room, long waves are alike at both
    track = estimate(recorded(spoken(), responses, 30, rng), spacing_m=0.8, method=method)
    assert not track.warnings


@pytest.mark.parametrize("spacing_m", [0.5, 1])
def test_a_wide_pair_in_a_live_room_is_blamed_only_when_inverted(spacing_m):
    healthy = [in_room(ring(2, spacing_m / 2), each, 1.5, 0.5) for each in (10, 70, 130, 220)]
    for audio in healthy:
        assert not estimate(audio, spacing_m=spacing_m).warnings
        assert "polarity" in estimate(audio * [1, -1], spacing_m=spacing_m).warnings[0]


def test_a_result_carries_its_own_warnings():
    audio = delayed(spoken(), [3, 0, 0])
    with pytest.warns(pgcc.SignalWarning) as caught:
        first, second = (estimate(audio, spacing_m=0.2) for _ in range(2))
    assert first.warnings == second.warnings == (str(caught[0].message),)
    assert estimate(audio[:, :2], spacing_m=0.2).warnings == ()


def late(audio, channels, samples):
    audio = np.pad(audio, [(0, samples), (0, 0)], mode="wrap")
    noise = 1e-3 * np.random.default_rng(7).normal(size=(samples, len(channels)))
    audio[:, channels] = np.concatenate([noise, audio[:-samples, channels]])
    return audio


@pytest.mark.parametrize("method", ["gcc-phat", "pgcc-offline"])
@pytest.mark.parametrize("late_ms", [50, 250, 900])
def test_recorders_that_started_apart(method, late_ms):
    audio = in_room(SQUARE, 50, 1.5, 0.3)
    track = estimate(late(audio[:, :2], [1], 16 * late_ms), spacing_m=0.045, method=method)
    found = locate(late(audio, [2, 3], 16 * late_ms), SQUARE, method=method)
    for result in (track, found):
        assert result.active.sum() <= (method == "gcc-phat")  # it cannot look back
        (warning,) = result.warnings
        assert f"about {late_ms} ms later" in warning


def test_one_late_channel_of_an_array_is_left_out_and_not_called_dead():
    audio = late(in_room(SQUARE, 50, 1.5, 0.3), [1], 1600)
    whole = locate(audio, SQUARE, method="pgcc-causal")
    assert off_deg(whole, 50) < 4
    (warning,) = whole.warnings
    assert "channel 1 is about 100 ms later" in warning
    live = in_blocks(pgcc.ArrayStream(RATE, SQUARE), audio, [3000])
    np.testing.assert_allclose(live.azimuth_deg, whole.azimuth_deg, atol=0.01)


def test_a_channel_saved_twice_gets_no_other_microphone_blamed():
    mics_m = ring(6, 0.046)
    audio = np.pad(in_room(mics_m, 100, 1.5, 0.3), [(RATE, 0), (0, 0)])
    audio += 1e-3 * np.random.default_rng(0).normal(size=audio.shape)
    audio[:, 1] = audio[:, 0]
    found = locate(audio, mics_m)
    assert off_deg(found, 100) < 3
    (warning,) = found.warnings
    assert "0 and 1 are identical" in warning


def test_a_noiseless_talker_on_an_axis_of_symmetry_is_answered():
    mics_m = [(0, 0), (0.1, 0), (0, 1.5), (0.1, 1.5)]
    assert off_deg(locate(from_direction(mics_m, 90, snr_db=300), mics_m), 90) < 3


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda x: x[:, [0, 2, 1, 3]], "order"), (lambda x: x * [1, 1, 0, 0], "dead")],
)
def test_a_fault_late_in_a_long_recording_is_named(damage, cause):
    audio = np.tile(from_direction(SQUARE, 25), (2, 1))
    found = locate(np.concatenate([*[audio] * 6, damage(audio)]), SQUARE, method="gcc-phat")
    assert cause in found.warnings[0]


def test_a_solid_array_that_is_smaller_than_stated():
    assert off_deg(locate(from_direction(0.7 * TETRAHEDRON, 200), TETRAHEDRON), 200) < 5


def test_an_oblong_array_that_is_larger_than_stated_gets_its_warning():
    mics_m = np.array([(0, 0), (0.2, 0), (0.03, 0.05)])
    found = locate(from_direction(1.45 * mics_m, 50), mics_m)
    assert off_deg(found, 50) < 3
    assert float(found.warnings[0].split()[3]) == pytest.approx(1.45, abs=0.06)
