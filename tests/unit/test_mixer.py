from dataclasses import fields, replace

import numpy as np
import pytest

from pgcc.lab.augmentation import bank, noises, obstacles
from pgcc.lab.augmentation.library import SoundLibrary
from pgcc.lab.augmentation.mixing import Mixer
from pgcc.lab.augmentation.pool import SoundPool
from pgcc.lab.augmentation.settings import Augmentation, Noise, Obstacles
from pgcc.lab.augmentation.signals import CLIP
from pgcc.lab.augmentation.soundscapes import Soundscape, SoundscapeMixer
from pgcc.lab.common import seeding
from pgcc.lab.data.talking import talking
from pgcc.lab.rooms.acoustics import LEAD, diffuse
from tests.signals import RATE, speech

LAGS = np.array([-7, -2, 3, 8])
BURIED = ((1, (-60, -60)),)


def free_field():
    """Rooms without echoes, whose first microphone is late by LAGS."""
    responses = np.zeros((len(LAGS), 2, bank.TAPS), np.float16)
    responses[np.arange(len(LAGS)), 0, LEAD + LAGS] = responses[:, 1, LEAD] = 1
    return bank.Rooms(0.2, responses, LAGS / RATE)


@pytest.fixture(scope="module")
def voice():
    return SoundPool([np.float32(speech())], 16, np.random.default_rng(0))


@pytest.fixture(scope="module")
def bursts():
    """The talker is 0.5 s of white noise and 0.5 s of silence, in turn."""
    rng = np.random.default_rng(0)
    talker = rng.standard_normal(4 * RATE, np.float32) * (np.arange(4 * RATE) % RATE < RATE / 2)
    return SoundPool([talker], 16, rng)


def only(snr_db=((1, (60, 60)),), **groups):
    """Settings under which nothing happens to a clip but white noise and what is named."""
    default, chosen = Augmentation(), {}
    for group in fields(default):
        settings = getattr(default, group.name)
        never = {each.name: 0 for each in fields(settings) if each.name.endswith("_chance")}
        chosen[group.name] = replace(settings, **never | groups.get(group.name, {}))
    return Augmentation(**chosen | {"noise": replace(chosen["noise"], snr_db=snr_db)})


def mixed(pool, settings, count=8, name="clips"):
    return Mixer(pool, settings).clips(free_field(), count, seeding.generator(name))


def audio(clips):
    """``(clips, 2, samples)``."""
    count = len(clips.tdoa_s)
    return clips.frames.reshape(count, -1, 2, 1024).swapaxes(1, 2).reshape(count, 2, -1)


def strongest_lags(clips):
    first, second = np.fft.rfft(audio(clips)).swapaxes(0, 1)
    cross = first * second.conj()
    lags = np.arange(-12, 13)
    return lags[np.fft.irfft(cross / (np.abs(cross) + 1e-9))[:, lags].argmax(axis=1)]


def decibels(signal, axis=None):
    return 10 * np.log10(np.mean(signal**2, axis=axis))


def test_the_labelled_delay_is_in_the_clip(voice):
    clips = mixed(voice, only())
    assert strongest_lags(clips).tolist() == np.round(clips.tdoa_s * RATE).tolist()


def test_the_delay_outlasts_the_default_augmentation(voice):
    # A rival as loud as the talker is meant to have the strongest lag half the time.
    clips = mixed(voice, Augmentation(noise=Noise(rival_chance=0)), count=100)
    spoken = (clips.speech.reshape(100, -1) == 1).sum(axis=1) >= 4
    labelled = np.round(np.array([clips.tdoa_s, clips.second_tdoa_s]) * RATE)
    right = (strongest_lags(clips) == labelled).any(axis=0)
    assert spoken.sum() > 50
    assert right[spoken].mean() > 0.7


@pytest.mark.parametrize("ambient_chance", [0, 1])
@pytest.mark.parametrize("snr_db", [-10, 15])
def test_the_snr_is_the_one_that_was_drawn(voice, snr_db, ambient_chance):
    def at(level):  # the same draws at any level
        settings = only(((1, (level, level)),), noise={"ambient_chance": ambient_chance})
        return audio(mixed(voice, settings, count=40))

    talker = at(200)
    assert decibels(talker) - decibels(at(snr_db) - talker) == pytest.approx(snr_db, abs=1.5)


def test_loud_frames_are_speech_and_silent_ones_are_not(bursts):
    clips = mixed(bursts, only(), count=20)
    level = decibels(clips.frames[:, 0], axis=1)
    assert set(clips.speech[level > -10]) == {1}
    assert set(clips.speech[level < -40]) == {0}


def test_a_buried_talker_is_more_often_in_a_room_with_echoes(voice):
    rooms = free_field()[:2]
    rooms.responses[1, :, 2000] = 0.5
    for settings, share in ((only(), 0.5), (only(BURIED), 1)):
        clips = Mixer(voice, settings).clips(rooms, 40, np.random.default_rng(0))
        assert np.mean(clips.tdoa_s == rooms.tdoa_s[1]) == pytest.approx(share, abs=0.15)


def test_speech_that_is_buried_in_noise_has_no_label(bursts):
    same_rooms = only(BURIED, noise={"far_below_snr_db": -99})
    clear, buried = (mixed(bursts, settings).speech for settings in (only(), same_rooms))
    assert set(np.isnan(buried[clear == 1])) == {True}
    assert set(buried[clear == 0]) == {0}


def test_a_clip_without_a_talker_has_only_noise_and_no_speech(voice):
    clips = mixed(voice, only(noise={"ambient_chance": 1, "no_talker_chance": 1}))
    assert decibels(clips.frames) == pytest.approx(-60, abs=2)
    assert set(clips.speech) == {0}


def test_a_dead_channel_shares_nothing_with_the_other_and_has_no_speech(bursts):
    clips = mixed(bursts, only(noise={"ambient_chance": 1}, faults={"dead_channel_chance": 1}), 20)
    assert np.isin(strongest_lags(clips), LAGS).mean() < 0.4
    assert np.isnan(clips.tdoa_s).all()
    assert set(clips.speech) == {0}


def test_an_interferer_is_never_at_the_talkers_place(voice):
    noise = {"ambient_chance": 1, "interferer_chance": 1}
    alone = {"background_db": (-90, -90), "lowest_interferer_snr_db": (-60, -60)}
    clips = mixed(voice, only(BURIED, noise=noise | alone), count=20)
    found = strongest_lags(clips)
    assert np.isin(found, LAGS).mean() > 0.5
    assert not np.any(found == np.round(clips.tdoa_s * RATE))


def test_a_low_pass_empties_the_band_above_it(bursts):
    telephone = {"white_chance": 1, "low_pass_chance": 1, "low_pass_hz": ((3400, 3400),)}
    spectra = np.abs(np.fft.rfft(audio(mixed(bursts, only(microphones=telephone)))))
    hz = np.fft.rfftfreq(CLIP, 1 / RATE)
    assert decibels(spectra[..., hz > 3400]) < decibels(spectra[..., hz < 2000]) - 80


def test_hum_is_the_same_in_both_channels(voice):
    hum = audio(mixed(voice, only(faults={"hum_chance": 1, "hum_db": (70, 70)})))
    assert decibels(hum) == pytest.approx(70, abs=1)
    assert decibels(hum[:, 0] - hum[:, 1]) < 10


def test_clipping_flattens_the_peaks(bursts):
    clipped = audio(mixed(bursts, only(faults={"clipping_chance": 1}), count=1))
    assert np.sum(np.abs(clipped) == np.abs(clipped).max()) > 20


def test_clips_depend_on_their_name_and_not_on_what_was_mixed_before(voice):
    first, other, again = (mixed(voice, Augmentation(), 30, name) for name in ("a", "b", "a"))
    np.testing.assert_array_equal(first.frames, again.frames)
    np.testing.assert_array_equal(first.speech, again.speech)
    assert not np.allclose(first.frames, other.frames)


def test_diffuse_noise_has_the_coherence_of_sound_from_all_around():
    hz = np.array([0, 343 / 0.8, 343 / 0.4])  # 0.2 m is no, a quarter and half a wavelength
    independent = np.random.default_rng(0).standard_normal((2, 20_000, 3))
    first, second = diffuse(independent, hz, spacing_m=0.2)
    assert np.mean(first * second, axis=0) == pytest.approx([1, 2 / np.pi, 0], abs=0.03)
    assert np.mean(first**2, axis=0) == pytest.approx(1, abs=0.04)


def test_every_interferer_has_unit_power():
    rng = np.random.default_rng(0)
    assert [noises.interference(rng).std() for _ in range(20)] == pytest.approx([1] * 20, abs=1e-3)


def test_the_louder_of_two_talkers_has_the_larger_share(bursts):
    for level_db, louder in ((-20, "tdoa_s"), (20, "second_tdoa_s")):
        voice = {"overlap_chance": 1, "overlap_db": (level_db, level_db)}
        clips = mixed(bursts, only(voice=voice), count=20)
        loud = decibels(clips.frames[:, 0], axis=1) > max(level_db, 0) - 3
        assert np.all((clips.second_share[loud] > 0.5) == (level_db > 0))
        assert np.mean(strongest_lags(clips) == np.round(getattr(clips, louder) * RATE)) > 0.7


def test_shared_noise_has_no_delay_and_either_sign(voice):
    faults = {"shared_chance": 1, "shared_db": (60, 60), "opposed_chance": 0.5}
    first, second = audio(mixed(voice, only(faults=faults), count=12)).swapaxes(0, 1)
    likeness = [np.corrcoef(*each)[0, 1].round(2) for each in zip(first, second, strict=True)]
    assert set(likeness) == {-1, 1}


def test_a_recorded_sound_is_played_in_the_room():
    tone = np.float32(np.sin(2 * np.pi * 3000 * np.arange(RATE) / RATE))
    rng, library = np.random.default_rng(0), SoundLibrary({"tone": [np.pad(tone, 3 * RATE)]})
    noise = {"ambient_chance": 1, "interferer_chance": 1, "library_chance": 1}
    noise |= {"no_talker_chance": 1, "library_speeds": (1.25,), "background_db": (-60, -60)}
    clips = mixed(SoundPool([np.float32(speech())], 4, rng, library), only(noise=noise))
    peaks_hz = np.abs(np.fft.rfft(audio(clips)[:, 0])).argmax(axis=1) * RATE / CLIP
    assert peaks_hz == pytest.approx(3750, abs=10)  # its silences were cut short


@pytest.mark.parametrize("lag", [-7, 7])
def test_a_body_shadows_the_far_microphone_and_delays_its_bass(lag):
    response = np.zeros((2, bank.TAPS), np.float32)
    response[0, LEAD + max(lag, 0)] = response[1, LEAD + max(-lag, 0)] = 1
    settings, rng = Obstacles(shadow_db=(0, 0), bass_delay=(0, 0)), np.random.default_rng(0)
    heard = obstacles.on_body(response, lag / RATE, 11 / RATE, settings, rng)
    far, near = np.fft.rfft(heard[:, :512])[:: np.sign(lag)]
    assert np.abs(far / near)[[1, 128]] == pytest.approx([1, 0.35], abs=0.1)
    delays = np.unwrap(np.angle(near / far))[1:] / (2 * np.pi * np.arange(1, 257) / 512)
    assert delays[[3, 159]] == pytest.approx([9.4, 7], abs=0.4)  # the bass comes later


def test_a_reflection_comes_later_and_with_its_own_delay():
    response = np.zeros((2, bank.TAPS), np.float32)
    response[:, LEAD] = 1
    settings = Obstacles(reflection_db=(0, 0), reflection_ms=(5, 5))
    added = (
        obstacles.reflected(response, 0, 6 / RATE, settings, np.random.default_rng(0)) - response
    )
    assert (added.argmax(axis=1) - LEAD).tolist() == [83, 77]
    assert added.max(axis=1) == pytest.approx(1, abs=1e-3)


def test_talking_goes_on_through_a_short_gap_and_not_a_long_one():
    blocks = np.repeat([0, 1, 0, 1, 0, 1, 0], [3, 5, 12, 5, 13, 5, 3])
    dry = np.repeat(blocks, 256) * np.random.default_rng(0).normal(size=256 * len(blocks))
    assert talking(dry).tolist() == np.repeat([0, 1, 0, 1, 0], [3, 22, 13, 5, 3]).tolist()


def test_a_soundscapes_labels_follow_its_talker_at_any_speed_and_pace(bursts):
    never = {each.name: 0 for each in fields(Soundscape) if each.name.endswith("_chance")}
    chosen = {"talker_chance": 1, "child_chance": 0.5, "part_time_chance": 0.5}
    settings = Soundscape(**never | chosen, background_db=(-70, -70))
    mixer = SoundscapeMixer(bursts, settings)
    frames, labels = mixer.clips(free_field(), 8, np.random.default_rng(0))
    level = decibels(frames[:, :, 0], axis=2)
    assert np.mean(level[labels == 1] > -15) > 0.95
    assert np.mean(level[labels == 0] < -40) > 0.95
    assert min(np.mean(labels == 0), np.mean(labels == 1)) > 0.2
