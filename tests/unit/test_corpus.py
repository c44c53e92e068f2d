import hashlib
import http.server
import io
import runpy
import threading
import time
import zipfile

import numpy as np
import pytest
import soundfile

from pgcc import InputError
from pgcc.lab.data import corpus
from pgcc.lab.download import tsp
from tests.project import ROOT


def archive(*extra):
    """A small archive laid out as TSP's."""
    out, wav = io.BytesIO(), io.BytesIO()
    soundfile.write(wav, np.random.default_rng(0).normal(0, 0.1, 24_000), 48_000, format="WAV")
    with zipfile.ZipFile(out, "w") as members:
        for name in [
            f"48k/{who}/{who}01_{n:02}.wav"
            for who in ("CA", "FA", "FB", "MA", "MB")
            for n in range(4)
        ] + list(extra):
            members.writestr(name, wav.getvalue() + b"afsp\4\0\0\0note")
        members.writestr("48k/FA/FA01.txt", "The birch canoe")
    return out.getvalue()


ARCHIVE = archive()
SHA256 = hashlib.sha256(ARCHIVE).hexdigest()


@pytest.fixture
def server(monkeypatch):
    """A loopback server that answers with each of its `replies`, and then with the last."""
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # between tries

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = site.replies.pop(0) if len(site.replies) > 1 else site.replies[0]
            self.send_response(status)
            self.send_header("Content-Length", str(len(ARCHIVE)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.url = f"http://127.0.0.1:{site.server_port}/48k.zip"
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()


def test_the_stage_downloads_once_and_leaves_out_the_children(server, unrun):
    server.replies = [(200, ARCHIVE[:5000]), (200, ARCHIVE), (404, b"")]
    project = unrun.set(
        {"corpus.source": "tsp", "corpus.tsp.url": server.url, "corpus.tsp.sha256": SHA256}
    )
    project.call("download", "download")
    found = corpus.Corpus.open(project / "data/corpus")
    assert (found.name, found.speakers("train", "test")) == ("TSP", ["FA", "FB", "MA", "MB"])
    assert {utterance.samples for utterance in found.utterances} == {8000}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, ARCHIVE[:5000]), "IncompleteRead"),
        ((200, ARCHIVE[::-1]), "SHA256"),
        ((404, b""), "404"),
    ],
    ids=["cut", "corrupt", "gone"],
)
def test_a_failed_download_says_why_and_leaves_nothing(server, tmp_path, reply, cause):
    server.replies = [reply]
    with pytest.raises(InputError, match=f"{cause}.*corpus.folder"):
        tsp.fetch(server.url, tmp_path / "48k.zip", SHA256)
    assert not list(tmp_path.iterdir())


def test_a_users_wrong_archive_is_refused_and_kept(server, tmp_path):
    (tmp_path / "mine.zip").write_text("mine")
    with pytest.raises(InputError, match="not the TSP archive"):
        tsp.fetch(server.url, tmp_path / "mine.zip", SHA256)
    assert (tmp_path / "mine.zip").read_text() == "mine"


@pytest.mark.parametrize("member", ["48k/../../out.wav", "/48k/FA/out.wav", "48k\\..\\out.wav"])
def test_members_cannot_leave_the_folder(tmp_path, member):
    (tmp_path / "bad.zip").write_bytes(archive(member))
    (tmp_path / "inside").mkdir()
    with pytest.raises(InputError, match="outside"):
        tsp.unpack(tmp_path / "bad.zip", tmp_path / "inside")
    assert not list(tmp_path.rglob("out.wav"))


def test_tsp_divides_as_16_and_7_speakers_whatever_the_order():
    names = [f"S{speaker}/{n}.wav" for speaker in range(23) for n in range(60)][:1378]
    split = corpus.split_names(names, 889, 40, 389)
    speakers = {part: {name.split("/")[0] for name in split[part]} for part in split}
    assert [len(split[part]) for part in split] == [889, 40, 389]
    assert (len(speakers["train"]), len(speakers["test"])) == (16, 7)
    assert speakers["validation"] <= speakers["train"] - speakers["test"]
    assert not set(split["train"]) & set(split["validation"])
    assert corpus.split_names(names[::-1], 889, 40, 389) == split


@pytest.mark.parametrize(
    ("names", "cause"), [(["a/1", "a/2", "a/3"], "1 speaker"), (["a/1", "b/1"], "asks for 2")]
)
def test_too_little_speech(names, cause):
    with pytest.raises(InputError, match=cause):
        corpus.split_names(names, 2, 1, 1)


def test_files_that_systems_leave_are_no_speech(tmp_path):
    for name in (
        "a/one.WAV",
        "a/._one.WAV",
        "a/deep/two.flac",
        "a/notes.txt",
        "__MACOSX/a/one.wav",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in corpus.audio_files(tmp_path)] == ["two.flac", "one.WAV"]


@pytest.mark.parametrize(("target", "cause"), [("..", "that holds it"), ("gone", "does not exist")])
def test_a_link_that_leads_to_no_speech_is_refused(tmp_path, target, cause):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/link").symlink_to(target)
    with pytest.raises(InputError, match=f"a/link is a link.*{cause}"):
        corpus.audio_files(tmp_path)


def test_an_unreadable_file_in_the_corpus_is_named(unrun):
    (unrun / "data/speech/june/broken.flac").write_text("no audio")
    with pytest.raises(InputError, match=r"corpus\.folder: cannot read .*june/broken\.flac"):
        unrun.call("download")


def test_librispeech_is_cut_with_its_samples_unchanged(tmp_path):
    cut = runpy.run_path(ROOT / "scripts/cut_librispeech.py")["cut"]
    samples = np.arange(900, dtype="<i2")
    soundfile.write(tmp_path / "7-8-0000.flac", samples, 16_000)
    (tmp_path / "cuts").write_text(
        f"7-8-0000 {hashlib.sha256(samples[:800].tobytes()).hexdigest()[:8]} 300 500"
    )
    cut(tmp_path, tmp_path / "out", tmp_path / "cuts")
    np.testing.assert_array_equal(
        soundfile.read(tmp_path / "out/7/7-8-0000_02.flac", dtype="int16")[0], samples[300:800]
    )
