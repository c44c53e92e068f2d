"""``python -m benchmarks.sounds`` prints how well default settings tell talkers from other sounds.

The speech is that of the pipeline's last run, and the sounds are those of ``make sounds``.
"""

import argparse
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pgcc
from benchmarks import soundscapes
from benchmarks.soundscapes import Heard
from pgcc._types import Array
from pgcc.estimation.methods import CONTEXTS, Method, from_model
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.data.corpus import Corpus, audio_files, read_mono
from pgcc.models import runtime
from stages.common import paths

_MACHINES = ("chainsaw", "unheard-helicopter")
_WITHIN_DEG = 10
_SILERO_CHUNK, _SILERO_CONTEXT = 512, 64  # samples


class Answers(NamedTuple):
    active: Array
    track: pgcc.Track | None = None  # of a pair


def _ours(method: Method, heard: Heard) -> Answers:
    with warnings.catch_warnings(action="ignore", category=pgcc.SignalWarning):
        array = pgcc.MicArray(heard.mics_m)
        if len(array) > 2:
            found = pgcc.locate(heard.audio, sample_rate=SAMPLE_RATE, array=array, method=method)
            return Answers(found.active)
        track = pgcc.estimate(heard.audio, sample_rate=SAMPLE_RATE, array=array, method=method)
    return Answers(track.active, track)


def _several(method: Method, heard: Heard) -> Answers:
    """Whether `talkers` hears anyone. It takes a pair for a line."""
    with warnings.catch_warnings(action="ignore", category=pgcc.SignalWarning):
        found = pgcc.talkers(
            heard.audio, sample_rate=SAMPLE_RATE, mics_m=heard.mics_m, method=method
        )
    return Answers(np.isin(np.arange(len(heard.spoken)), found.time_s // found.frame_s))


def _silero(path: Path) -> Callable[[Heard], Answers]:
    """Silero VAD on the first channel, at its default threshold of one half."""
    session = runtime.session(path.read_bytes())

    def answers(heard: Heard) -> Answers:
        audio, chances = np.pad(heard.audio[:, 0], (_SILERO_CONTEXT, 0)), []
        inputs = {"state": np.zeros((2, 1, 128), np.float32), "sr": np.array(SAMPLE_RATE)}
        for start in range(0, len(heard.spoken) * FRAME_LENGTH, _SILERO_CHUNK):
            chunk = audio[None, start : start + _SILERO_CONTEXT + _SILERO_CHUNK]
            chance, inputs["state"] = session.run(None, inputs | {"input": chunk})
            chances.append(chance)
        return Answers(np.reshape(chances, (len(heard.spoken), -1)).mean(axis=1) > 0.5)

    return answers


def _active(heard: Heard, answers: Answers) -> Array:
    return answers.active


def _missed(heard: Heard, answers: Answers) -> Array:
    return np.asarray(~answers.active[heard.spoken])


def _at_talker(heard: Heard, answers: Answers) -> Array:
    if (track := answers.track) is None:
        return np.empty(0)
    return np.asarray(np.abs(track.angle_deg[track.active] - heard.angle_deg) <= _WITHIN_DEG)


def _covered(heard: Heard, answers: Answers) -> Array:
    if (track := answers.track) is None:
        return np.empty(0)
    truth_s = track.pair.max_lag / SAMPLE_RATE * np.sin(np.radians(heard.angle_deg))
    return np.asarray((np.abs(track.tdoa_s - truth_s) <= 2 * track.std_s)[track.active])


@dataclass(frozen=True)
class Trials:
    name: str
    recordings: Iterable[Heard]
    figures: Mapping[str, Callable[[Heard, Answers], Array]]  # each gives flags, which are pooled


def trials(speech: list[Array], sounds: Path, others: list[Path]) -> Iterator[Trials]:
    by_folder = groupby(audio_files(sounds), key=lambda path: path.parent.name)
    kinds = {kind: list(files) for kind, files in by_folder}
    for kind, files in kinds.items():
        yield Trials(kind, map(soundscapes.sound_alone, files), {"active": _active})
    talkers = {"a talker": speech} | {
        folder.name: [read_mono(path, SAMPLE_RATE) for path in audio_files(folder)]
        for folder in others
    }
    for name, voices in talkers.items():
        for snr_db in (20, 5):
            alone = soundscapes.talkers_alone(voices, snr_db)
            yield Trials(f"{name} at {snr_db} dB", alone, {"missed": _missed})
    rivals = {"music": ("music",), "a machine": _MACHINES}
    for name, wanted in rivals.items():
        if files := [path for kind in wanted for path in kinds.get(kind, [])]:
            figures = {"missed": _missed, f"within {_WITHIN_DEG} degrees": _at_talker}
            yield Trials(
                f"a talker beside {name}", soundscapes.talkers_beside(speech, files), figures
            )
    figures = {f"within {_WITHIN_DEG} degrees": _at_talker, "within 2 std": _covered}
    for name, blocked in (("one strong reflection", False), ("a half-blocked path", True)):
        yield Trials(name, soundscapes.talkers_with_echo(speech, blocked=blocked), figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--sounds", type=Path, default=Path("data/sounds"))
    parser.add_argument("--model", type=Path, default=runtime.SHIPPED, help="a network or detector")
    parser.add_argument("--voices", type=Path, nargs="*", default=[], help="more folders of speech")
    parser.add_argument("--silero", type=Path, help="its silero_vad.onnx, to compare with")
    options = parser.parse_args()
    if not (sounds := options.sounds / options.split).is_dir() or not paths.CORPUS.is_dir():
        parser.error("run `make sounds` and `make repro` first")

    methods: dict[str, Callable[[Heard], Answers]] = {
        f"pgcc-{context}": partial(_ours, from_model(options.model, context))
        for context in CONTEXTS
    }
    methods["talkers, offline"] = partial(_several, from_model(options.model, "offline"))
    methods |= {"Silero VAD": _silero(options.silero)} if options.silero else {}
    print(
        f"| Input | Recordings | Frames | {' | '.join(methods)} |\n{'|---' * (len(methods) + 3)}|"
    )
    speech = soundscapes.voices(Corpus.open(paths.CORPUS), options.split)
    for each in trials(speech, sounds, options.voices):
        recordings = list(each.recordings)
        answers = [list(map(method, recordings)) for method in methods.values()]
        for figure, flags in each.figures.items():
            pooled = (np.concatenate(list(map(flags, recordings, own))) for own in answers)
            cells = " | ".join(f"{one.mean():.1%}" if len(one) else "" for one in pooled)
            print(f"| {each.name} | {len(recordings)} | {figure} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
