"""Each kind of file gives its samples, or says why not."""

import os
import struct
import subprocess
import sys

import numpy as np
import pytest
import soundfile

import pgcc
from pgcc.io.audio import open_recording, read_whole
from pgcc.io.raw import RawFormat
from tests.encoding import as_int16, by_ffmpeg, by_libsndfile, piped, wav_header
from tests.signals import RATE, assert_finds, planted

SAMPLES = as_int16(planted(4))
AUDIO, DATA = SAMPLES / 32768, SAMPLES.astype("<i2").tobytes()
TAGS = b"LIST" + struct.pack("<I", 200) + b"INFO" + 196 * b"x"


@pytest.fixture
def stored(tmp_path):
    def store(data):
        (path := tmp_path / "audio").write_bytes(data)
        return path

    return store


@pytest.fixture(params=["file", "pipe"])
def read(request, stored):
    def samples(data):
        if request.param == "file":
            return read_whole(stored(data))[0]
        with piped(data) as path:
            return read_whole(path)[0]

    return samples


def tones(channels, rate=RATE):
    """Channel k holds 40 + 20 k Hz, which is low enough for a surround format's bass channel."""
    return 0.3 * np.sin(2 * np.pi * np.outer(np.arange(rate) / rate, 40 + 20 * np.arange(channels)))


def order_of(audio, rate=RATE):
    hz = np.abs(np.fft.rfft(audio, rate, axis=0)).argmax(axis=0)
    return np.round((hz - 40) / 20).tolist()


def assert_hears_the_talker(source, within=0.1):
    track = pgcc.estimate(source, spacing_m=0.2, method="gcc-phat")
    assert abs(len(track) - len(AUDIO) // 1024) <= 2
    assert_finds(track, 4, within)


@pytest.mark.parametrize(
    "kind",
    [
        *[("WAV", subtype) for subtype in ("PCM_U8", "PCM_24", "FLOAT", "ULAW", "IMA_ADPCM")],
        *[(container, "PCM_16") for container in ("RF64", "WAVEX", "W64", "AIFF", "AU")],
        ("FLAC", "PCM_24"),
    ],
    ids="-".join,
)
def test_a_file_and_a_pipe_give_the_samples_that_were_saved(read, stored, kind):
    data = by_libsndfile(AUDIO, *kind)
    np.testing.assert_array_equal(read(data), soundfile.read(stored(data), dtype="float32")[0])


def test_big_endian_wav(read):
    np.testing.assert_array_equal(read(by_libsndfile(SAMPLES, "WAV", endian="BIG")), AUDIO)


@pytest.mark.parametrize("spare", ["sign on top", "zero on top", "zero at the bottom"])
def test_24_bits_in_four_bytes(read, spare):
    values = np.int32(np.round(planted(4) * 2**23))
    words = {"sign on top": values, "zero on top": values & 0xFFFFFF}.get(spare, values << 8)
    data = wav_header(0x80000000, bits=24, width=4) + words.astype("<i4").tobytes()
    np.testing.assert_array_equal(read(data), values / 2**23)


def test_32_bits_under_a_header_of_24_are_refused(read):
    with pytest.raises(pgcc.InputError, match="claims 24 bits"):
        read(wav_header(0, bits=24, width=4) + planted(4).astype("<f4").tobytes())


@pytest.mark.parametrize("claimed", [0, 1000, 40_002, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_wav_is_read_to_its_end_whatever_its_header_claims(read, claimed):
    np.testing.assert_array_equal(read(wav_header(claimed) + DATA), AUDIO)


@pytest.mark.parametrize("tags", [TAGS, b"ID3\3" + bytes(300), b"TAG" + 125 * b"a"], ids=len)
def test_tags_after_the_samples_are_not_sound(read, tags):
    np.testing.assert_array_equal(read(wav_header(len(DATA)) + DATA + tags), AUDIO)


@pytest.mark.parametrize(("claimed", "warns"), [(0x80000000, 0), (0xFFFFFFFF, 0), (4000, 1)])
def test_a_wav_past_4_gb_has_its_whole_length(stored, claimed, warns):
    size = 2**32 + 4000
    os.truncate(path := stored(wav_header(claimed)), 44 + size)  # sparse
    with open_recording(path, None) as recording:
        assert (recording.samples, len(recording.warnings)) == (size // 4, warns)
    path.unlink()


def test_an_aiff_that_understates_its_length_says_so(stored):
    _, _, warnings = read_whole(stored(by_libsndfile(SAMPLES[:9000], "AIFF") + DATA[36_000:]))
    assert "its end may be left out" in warnings[0]


def test_a_second_wav_in_the_same_input_is_reported(stored):
    data = 2 * (wav_header(len(DATA)) + DATA)
    audio, _, warnings = read_whole(stored(data))
    np.testing.assert_array_equal(audio, AUDIO)
    assert "second WAV" in warnings[0]
    with piped(data) as path, pytest.raises(pgcc.InputError, match="second WAV"):
        read_whole(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (DATA, "--raw"),
        (wav_header(100)[:30], "cut off"),
        (wav_header(100, channels=0) + DATA, "0 channels"),
        (2 * wav_header(0) + DATA, "header comes twice"),
    ],
    ids=["empty", "raw", "half a header", "no channels", "two headers"],
)
def test_what_is_no_audio_is_refused_with_the_cause(read, data, cause):
    with pytest.raises(pgcc.InputError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("phone.m4a", "aac", {}),
        ("camera.mp4", "aac", {"video_s": 4}),
        ("camera.mov", "pcm_s16le", {"video_s": 1}),
        ("camera.mts", "aac", {"video_s": 1}),
        ("browser.webm", "libopus", {"options": {"live": "1"}}),
        ("voice.opus", "libopus", {}),
        ("talk.mp3", "libmp3lame", {}),
    ],
)
def test_phones_and_cameras(tmp_path, name, codec, options):
    path = by_ffmpeg(tmp_path / name, planted(4, 48_000), codec, 48_000, **options)
    assert_hears_the_talker(path)


def test_an_mp3_with_no_length_header_is_read_whole(stored):
    loud_first = np.vstack([np.random.default_rng(0).uniform(-0.5, 0.5, (4000, 2)), 0 * AUDIO])
    data = by_libsndfile(loud_first, "MP3", bitrate_mode="VARIABLE", compression_level=0)
    path = stored(data[data.index(data[:2], 40) :])  # its first frame is the length header
    assert b"Xing" not in path.read_bytes()[:1000]
    assert soundfile.info(path).frames < 0.9 * len(loud_first)
    audio, _, warnings = read_whole(path)
    assert (len(audio), warnings) == (pytest.approx(len(loud_first), abs=2400), ())


def test_mp3s_end_to_end_are_one_recording(tmp_path, stored):
    data = by_ffmpeg(tmp_path / "a.mp3", AUDIO, "libmp3lame").read_bytes()
    assert len(read_whole(stored(2 * data))[0]) == pytest.approx(2 * len(AUDIO), abs=3000)


def test_flac_with_no_sample_count(read):
    data = by_libsndfile(SAMPLES, "FLAC")
    np.testing.assert_array_equal(read(data[:22] + bytes(4) + data[26:]), AUDIO)


def test_mono_files_of_different_kinds_are_one_recording(tmp_path):
    soundfile.write(first := tmp_path / "0.wav", SAMPLES[:, 0], RATE)
    assert_hears_the_talker([first, by_ffmpeg(tmp_path / "1.m4a", AUDIO[:, 1:], "alac")])


@pytest.mark.parametrize("channels", [3, 5, 6, 7, 8])
@pytest.mark.parametrize("codec", ["VORBIS", "OPUS"])
def test_ogg_from_soundfile_keeps_its_channel_order(stored, channels, codec):
    audio, rate, warnings = read_whole(stored(by_libsndfile(tones(channels), "OGG", codec)))
    if channels > 5:  # the encoder takes the last for the bass channel
        assert f"only the bass of channel {channels - 1}" in warnings[0]
        audio = audio[:, :-1]
    assert len(warnings) == (channels > 5)
    assert order_of(audio, rate) == list(range(audio.shape[1]))


@pytest.mark.parametrize("channels", [3, 6])
@pytest.mark.parametrize("encoder", ["Lavc62 libopus", "unknown"])
def test_ogg_in_the_standard_order_comes_back_in_the_order_of_its_source(
    tmp_path, channels, encoder
):
    path = by_ffmpeg(tmp_path / "a.opus", tones(channels), "libopus", tags={"encoder": encoder})
    audio, rate, warnings = read_whole(path)
    assert order_of(audio, rate) == list(range(channels))
    assert ("which program ordered" in str(warnings)) == (encoder == "unknown")
    assert ("only the bass of channel 3" in str(warnings)) == (channels == 6)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.webm", "libopus"), ("a.mp3", "libmp3lame")]
)
def test_a_compressed_file_that_is_cut_gives_what_it_has_and_says_so(tmp_path, stored, name, codec):
    options = {"movflags": "faststart"} if codec == "aac" else {}
    data = by_ffmpeg(tmp_path / name, AUDIO, codec, options=options).read_bytes()
    audio, rate, warnings = read_whole(stored(data[: len(data) * 2 // 3]))
    assert len(audio) / rate == pytest.approx(len(AUDIO) / RATE * 2 / 3, rel=0.15)
    assert "truncated" in warnings[0]


def test_lost_packets_become_silence_and_later_times_stay_true(tmp_path):
    path = by_ffmpeg(tmp_path / "a.mka", AUDIO, "flac", gap=(8000, 16_000))
    audio, _, warnings = read_whole(path)
    assert len(audio) == pytest.approx(len(AUDIO), abs=RATE / 1000)
    assert not audio[10_000:16_000].any()
    np.testing.assert_array_equal(audio[-5000:], AUDIO[-5000:])
    assert "gaps" in warnings[0]


def test_a_change_of_format_within_a_file_is_refused(tmp_path, stored):
    parts = [by_ffmpeg(tmp_path / f"{n}.aac", AUDIO[:, :n], "aac").read_bytes() for n in (2, 1)]
    with pytest.raises(pgcc.InputError, match="changes from 2 channels"):
        read_whole(stored(b"".join(parts)))


def test_an_mp4_on_a_pipe_that_needs_its_end_first_says_so(tmp_path):
    data = by_ffmpeg(tmp_path / "a.m4a", np.tile(AUDIO, (3, 1)), "alac").read_bytes()
    with piped(data) as path, pytest.raises(pgcc.InputError, match="give the file's name"):
        read_whole(path)


@pytest.mark.parametrize("disguise", [b"", b"ID3\3" + bytes(6)])
@pytest.mark.parametrize(
    "playlist",
    [
        b"ffconcat version 1.0\nfile a.aac\n",
        b"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\na.aac\n",
    ],
    ids=["concat", "hls"],
)
def test_a_playlist_is_not_followed(read, tmp_path, monkeypatch, disguise, playlist):
    by_ffmpeg(tmp_path / "a.aac", AUDIO, "aac")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pgcc.InputError, match="cannot read"):
        read(disguise + playlist)


def test_a_name_is_a_file_and_never_a_protocol(tmp_path, monkeypatch):
    by_ffmpeg(tmp_path / "a.aac", AUDIO, "aac")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        read_whole("concat:a.aac|a.aac")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("s16le", DATA),
        ("S16_LE", DATA),
        ("s16be", SAMPLES.astype(">i2").tobytes()),
        ("s24le", by_libsndfile(SAMPLES, "RAW", "PCM_24")),
        ("S24_LE", (SAMPLES.astype("<i4") << 8).tobytes()),
        ("s32le", (SAMPLES.astype("<i4") << 16).tobytes()),
        ("f32le", AUDIO.astype("<f4").tobytes()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_raw_samples(name, data):
    raw = RawFormat.parse(f"{name},{RATE},2")
    with piped(data) as path, open_recording(path, None, raw) as recording:
        np.testing.assert_array_equal(np.concatenate(list(recording.blocks)), AUDIO)


def test_a_wav_needs_none_of_the_slow_imports(stored):
    script = (
        "import sys; from pgcc.cli.main import main;"
        "main(['estimate', sys.argv[1], '--spacing=0.2', '--method=gcc-phat', '--summary']);"
        "print({'av', 'matplotlib', 'multiprocessing', 'pandas', 'tqdm'} & set(sys.modules))"
    )
    path = stored(wav_header(len(DATA)) + DATA)
    lines = subprocess.check_output([sys.executable, "-c", script, path], text=True).splitlines()
    assert (len(lines), lines[-1]) == (3, "set()")


@pytest.mark.parametrize(("name", "codec"), [("a.mka", "flac"), ("a.mkv", "libopus")])
def test_tags_that_are_not_utf_8_are_no_matter(tmp_path, stored, name, codec):
    path = by_ffmpeg(tmp_path / name, planted(4), codec, tags={"title": "Caf? talk"})
    latin = path.read_bytes().replace(b"Caf?", "Café".encode("latin-1"))
    assert latin != path.read_bytes()
    np.testing.assert_array_equal(read_whole(stored(latin))[0], read_whole(path)[0])
