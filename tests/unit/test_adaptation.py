"""What adaptation makes of a team's folders, and that it learns from them."""

import shutil
from functools import partial

import numpy as np
import onnx
import pytest
import soundfile
import torch

from pgcc import InputError
from pgcc.lab.adaptation import clips, pairs
from pgcc.lab.adaptation.device import read_device
from pgcc.lab.adaptation.sources import Adapt, HoldOut, input_files
from pgcc.lab.augmentation.recorded import RecordedNoise
from pgcc.lab.common.storage import sha256
from pgcc.lab.models.evidence.loading import load_network
from pgcc.lab.rooms.acoustics import LEAD
from pgcc.models import runtime
from pgcc.models.runtime import SHIPPED
from tests import tasks
from tests.encoding import by_ffmpeg
from tests.project import SQUARE_M, write_labelled_folder
from tests.signals import RATE, from_direction
from tests.unit.test_measured import LAGS, write_rooms


def device(**settings):
    return read_device(Adapt(start=SHIPPED, **settings), tasks.corpus(), 0.2)


def lag_of(first, second):
    spectrum = np.fft.rfft(first) * np.fft.rfft(second).conj()
    correlation = np.fft.fftshift(
        np.fft.irfft(spectrum / (np.abs(spectrum) + 1e-12), 8 * len(first))
    )
    return (correlation.argmax() - 4 * len(first)) / 8


def test_an_exported_network_loads_with_every_weight(tmp_path):
    tasks.write_evidence_data(tmp_path)
    task = tasks.evidence(tmp_path, epochs=1, steps=1)
    tasks.train(lambda _seed: task, tmp_path)
    loaded = load_network(tmp_path / "models/seed-0.onnx").state_dict()
    torch.testing.assert_close(loaded, task.module.network.state_dict(), rtol=0, atol=0)


def test_training_goes_on_from_a_model_and_remembers_its_speakers(tmp_path):
    task = tasks.evidence(tasks.write_evidence_data(tmp_path), start=SHIPPED)
    shipped = load_network(SHIPPED).state_dict()
    torch.testing.assert_close(task.module.network.state_dict(), shipped, rtol=0, atol=0)
    assert set(task.card.speakers) == {"carlo", "june", *runtime.load(SHIPPED).card.speakers}


def test_a_labelled_folder_may_hold_files_from_a_phone(tmp_path):
    (tmp_path / "array.toml").write_text("mics_m = [[0, 0], [0, 0.2]]")
    (tmp_path / "labels.csv").write_text("file,azimuth_deg\n10.m4a,10\n50.m4a,50\n")
    for azimuth in (10, 50):
        by_ffmpeg(tmp_path / f"{azimuth}.m4a", from_direction([(0, 0), (0, 0.2)], azimuth), "alac")
    ((_, files),) = input_files(Adapt(start=SHIPPED, recordings=[tmp_path]))
    assert {"10.m4a", "50.m4a"} <= {file.name for file in files}


def test_a_graph_that_is_not_our_network_is_refused(tmp_path):
    model = onnx.load(SHIPPED)
    next(node for node in model.graph.node if node.op_type == "Relu").op_type = "Abs"
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(InputError, match="does not hold the network"):
        load_network(tmp_path / "other.onnx")


def test_copies_and_files_heard_before_are_never_held_out_against_themselves(tmp_path):
    for index in range(20):
        (tmp_path / str(index)).write_text(str(index % 10))
    names = [str(index) for index in range(20)]
    first = HoldOut(0.3, ())
    held = first.split(tmp_path, names)
    assert len(held) == 6
    assert {int(name) % 10 for name in held} == {int(name) for name in held if int(name) < 10}
    assert first.heard == {sha256(tmp_path / name) for name in set(names) - held}
    assert HoldOut(0.8, first.heard).split(tmp_path, names) == held


def test_measured_pairs_keep_their_delays_and_start_as_the_banks_do(tmp_path):
    found = device(rooms=write_rooms(tmp_path))
    assert [len(part.places) for part in (found.training, found.held_out)] == [3, 2]
    (rooms,) = pairs.measured_rooms(found.training.places + found.held_out.places)
    assert sorted(np.abs(rooms.tdoa_s * RATE)) == pytest.approx(
        sorted(2 * list(map(abs, LAGS.values())))
    )
    for response, tdoa_s in zip(rooms.responses, rooms.tdoa_s, strict=True):
        assert response.argmax(axis=1).min() == LEAD
        assert np.subtract(*response.argmax(axis=1)) == round(tdoa_s * RATE)


def test_clips_of_recordings_have_the_delay_of_their_label(tmp_path):
    """Through a channel map and an offset, from a raised talker whose elevation is not given."""
    folder = write_labelled_folder(tmp_path / "desk", [40, 130, 250])
    for azimuth in (40, 130, 250):
        audio = from_direction(np.multiply(SQUARE_M, np.cos(np.radians(40))), azimuth)
        audio[:, 2] = np.roll(audio[:, 2], 3)
        soundfile.write(folder / f"{azimuth}.wav", audio[:, ::-1], RATE, "FLOAT")
    with (folder / "array.toml").open("a") as file:
        file.write(f"channels = [3, 2, 1, 0]\noffsets_s = [0, 0, {3 / RATE}, 0]\n")
    talkers = clips.talkers_by_spacing(device(recordings=[folder]).training.recordings)
    assert sorted(talkers) == [0.06, 0.085]
    for talker in talkers[0.085]:
        audio = talker.recording.recording.audio[:, talker.microphones]
        assert lag_of(*audio.T) == pytest.approx(talker.tdoa_s * RATE, abs=0.3)


def test_a_pause_inside_a_label_is_noise_and_speech_is_not(tmp_path):
    folder, rng = write_labelled_folder(tmp_path / "desk", [40, 250]), np.random.default_rng(0)
    for azimuth in (40, 250):
        audio = np.pad(from_direction(SQUARE_M, azimuth), [(0, 2 * RATE), (0, 0)])
        soundfile.write(
            folder / f"{azimuth}.wav", audio + rng.normal(0, 0.002, audio.shape), RATE, "FLOAT"
        )
    noises = device(recordings=[folder]).training.noises
    assert sum(noise.shape[1] for noise in noises) > 1.5 * RATE
    assert max(noise.std() for noise in noises) < 0.003


def test_noise_of_one_channel_is_played_and_that_of_a_device_is_not():
    sound, rng = np.random.default_rng(0).normal(0, 3, 5000), np.random.default_rng(1)
    place = np.eye(50)[[25, 20]]
    played = RecordedNoise([sound[None]]).at_pair(8192, place, rng)
    assert (lag_of(*played), round(float(played.std()), 1)) == (5, 1)
    own = RecordedNoise([np.stack([sound, np.roll(sound, 2)])]).at_pair(4096, place, rng)
    assert abs(lag_of(*own)) == 2


def test_the_held_out_noise_is_the_end_of_the_file(tmp_path):
    ramp = np.linspace(0.1, 0.9, 10 * RATE)
    soundfile.write(tmp_path / "fan.wav", ramp, RATE, "FLOAT")
    found = device(noise=tmp_path)
    (first,), (last,) = found.training.noises, found.held_out.noises
    assert (first.shape, last.shape) == ((1, 7 * RATE), (1, 3 * RATE))
    assert first.max() < last.min()


def test_folders_that_cannot_be_used_are_refused_with_the_cause(tmp_path):
    desk = write_labelled_folder(tmp_path / "desk", [40, 250])
    for azimuth in (40, 250):
        soundfile.write(desk / f"{azimuth}.wav", from_direction(SQUARE_M, azimuth), RATE)
    with pytest.raises(InputError, match="is no impulse response"):
        device(rooms=desk)
    shutil.copy(desk / "40.wav", desk / "250.wav")
    with pytest.raises(InputError, match="needs two files that differ"):
        device(recordings=[desk])
    refused = partial(pytest.raises, InputError)
    with refused(match=r"rooms: .* needs either truth\.csv or labels\.csv"):
        input_files(Adapt(rooms=tmp_path))
    with refused(match="needs two files or more"):
        input_files(Adapt(recordings=str(write_labelled_folder(tmp_path / "one", [40]))))
    with refused(match="noise: there is no folder"):
        input_files(Adapt(noise=tmp_path / "none"))
