import numpy as np
import pyroomacoustics as pra
import pytest

from pgcc.geometry import pair as geometry
from pgcc.lab.augmentation import bank
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.rooms import acoustics, placement
from stages import params
from tests.project import ROOT

ROOMS = params.load(ROOT / "params.yaml").rooms


def scene(name, seed):
    room = ROOMS[name]
    return (
        room,
        placement.talker_places(room, np.random.default_rng(seed))[0],
        placement.microphones(room, 0.2),
    )


def arrival(response):
    """The peak's time in samples, to a hundredth."""
    return np.fft.irfft(np.fft.rfft(response), 100 * len(response)).argmax() / 100


def test_the_microphones_and_talkers_are_the_papers():
    np.testing.assert_allclose(scene("train", 0)[2], [[0.5, 1.9, 1.3], [0.5, 2.1, 1.3]])
    np.testing.assert_allclose(scene("test", 0)[2], [[0.2, 2.8, 1.7], [0.2, 3.0, 1.7]])
    places = placement.talker_places(ROOMS["test"], np.random.default_rng(0))
    distance = np.linalg.norm(places - [0.2, 2.9, 1.7], axis=1)
    assert (places[:, 2] == 1.7).all()
    assert 0.5 <= places[:, 0].min() < 0.51
    assert 0.5 <= distance.min() < 0.6 < 2.9 < distance.max() <= 3


@pytest.mark.parametrize("name", ["train", "test"])
@pytest.mark.parametrize("seed", range(3))
def test_decay_time_and_direct_path(name, seed):
    room, source, mics = scene(name, seed)
    asked = [0.2, 0.4, 0.7, 1.0]
    label = geometry.tdoa_s(source, mics, 340) * 16_000
    direct = round(acoustics.LEAD + np.linalg.norm(source - mics, axis=1).max() / 340 * 16_000)
    dry, *responses = acoustics.responses(room, source, mics, [0, *asked], 16_000)
    assert arrival(dry[0]) - arrival(dry[1]) == pytest.approx(label, abs=0.02)
    for rt60_s, response in zip(asked, responses, strict=True):
        assert acoustics.decay_time_s(response[0], 16_000) == pytest.approx(rt60_s, rel=0.1)
        first, second = (arrival(channel[: direct + 12]) for channel in response)
        assert first - second == pytest.approx(label, abs=0.25)


@pytest.mark.parametrize("name", ["test", "ngcc"])
def test_responses_equal_pyroomacoustics_own(name):
    room, source, mics = scene(name, 0)
    reflection, order = acoustics.walls(room, 0.3)
    box = pra.ShoeBox(
        room.size_m, fs=16_000, materials=pra.Material(1 - reflection**2), max_order=order
    )
    box.set_sound_speed(room.speed_of_sound)
    box.add_source(source).add_microphone_array(mics.T).image_source_model()
    box.sources[0].damping *= np.sign(reflection) ** box.sources[0].orders
    pra.constants.set("rir_hpf_enable", False)
    box.compute_rir()
    (ours,) = acoustics.responses(room, source, mics, [0.3], 16_000)
    for channel, (theirs,) in zip(ours, box.rir, strict=True):
        np.testing.assert_allclose(channel[:4800], theirs[:4800], atol=2e-3 * np.abs(theirs).max())


def test_a_walk_keeps_its_pace():
    steps = placement.walk(placement.talker_places(ROOMS["test"], np.random.default_rng(0)), 3)
    assert np.median(np.linalg.norm(np.diff(steps, axis=0), axis=1)) == pytest.approx(0.064)


def test_the_banks_labels_are_its_direct_paths(tmp_path):
    bank.write(tmp_path / "bank.h5", 3, 8, seed=0)
    with open_hdf5(tmp_path / "bank.h5", "bank") as file:
        assert file["spacing_m"][[0, 2]].tolist() == [0.02, 1]
        responses, labels = (
            file["responses"][()].reshape(24, 2, -1).astype(float),
            file["tdoa_s"][()].ravel() * 16_000,
        )
    found = [
        arrival(first[: 44 + max(round(label), 0)]) - arrival(second[: 44 + max(-round(label), 0)])
        for (first, second), label in zip(responses, labels, strict=True)
    ]
    assert np.median(np.abs(found - labels)) < 0.05
