"""A folder of speech to a split corpus: mono files at one rate, and their manifest."""

import io
import math
from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
import soundfile
import soxr

from pgcc._types import Array
from pgcc.errors import InputError, blaming
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import atomic_write, read_json, write_json
from pgcc.lab.parallel.tasks import fan_out

AUDIO_SUFFIXES = {f".{name.lower()}" for name in soundfile.available_formats()} - {".raw", ".mat"}
AUDIO_SUFFIXES |= {".aif", ".opus", ".sph"}
TEST_SHARE = 0.3  # of the speakers; TSP's 23 divide as 16 and 7
SHORTEST_S, LONGEST_S = 0.25, 120
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Utterance:
    name: str  # its path in the source folder
    speaker: str
    split: str
    file: str  # its path in the corpus
    samples: int


@dataclass(frozen=True)
class Corpus:
    folder: Path
    name: str
    sample_rate: int
    utterances: tuple[Utterance, ...]

    @classmethod
    def open(cls, folder: Path) -> "Corpus":
        manifest = read_json(folder / MANIFEST)
        utterances = tuple(Utterance(**entry) for entry in manifest["utterances"])
        return cls(folder.resolve(), manifest["name"], manifest["sample_rate"], utterances)

    def split(self, name: str) -> list[Utterance]:
        return [utterance for utterance in self.utterances if utterance.split == name]

    def speakers(self, *splits: str) -> list[str]:
        return sorted(
            {utterance.speaker for utterance in self.utterances if utterance.split in splits}
        )


def audio_files(folder: Path, _above: tuple[Path, ...] = ()) -> list[Path]:
    """The audio under ``folder``, through links too, less the hidden files that systems leave."""
    if (real := folder.resolve()) in _above:
        raise InputError(f"{folder} is a link to a folder that holds it")
    found: list[Path] = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if not path.exists():
            raise InputError(f"{path} is a link to {path.readlink()}, which does not exist")
        if path.is_dir():
            found += audio_files(path, (*_above, real))
        elif path.suffix.lower() in AUDIO_SUFFIXES:
            found.append(path)
    return found


def read_audio(path: Path, sample_rate: int) -> Array:
    """``(samples, channels)`` at ``sample_rate``."""
    try:
        audio, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except (soundfile.LibsndfileError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if not np.isfinite(audio).all() or not audio.any():
        raise InputError(f"{path} is silent or has NaN or infinite samples")
    return np.asarray(audio if rate == sample_rate else soxr.resample(audio, rate, sample_rate))


def read_mono(path: Path, sample_rate: int) -> Array:
    """The loudest channel: a mix of several would be comb-filtered."""
    audio = read_audio(path, sample_rate)
    return np.ascontiguousarray(audio[:, np.abs(audio).sum(axis=0).argmax()])


def split_names(names: list[str], train: int, validation: int, test: int) -> dict[str, list[str]]:
    """Divide ``speaker/...`` names so that no test speaker is heard in training or validation.

    Only the names decide, not the seed, so weights trained once stay fit to be scored.
    """
    spoken = defaultdict(list)
    for name in sorted(names, key=seeding.number):
        spoken[name.split("/")[0]].append(name)
    speakers = sorted(spoken, key=seeding.number)
    if len(speakers) < 2:
        raise InputError(f"it has {len(speakers)} speaker folder(s); a split needs two or more")

    def in_turn(group: list[str]) -> list[str]:
        turns = chain.from_iterable(zip_longest(*(spoken[speaker] for speaker in group)))
        return [name for name in turns if name]

    held_out = max(1, math.floor(TEST_SHARE * len(speakers) + 0.5))
    while len(in_turn(speakers[:held_out])) < test and held_out < len(speakers) - 1:
        held_out += 1
    unheard, heard = in_turn(speakers[:held_out]), in_turn(speakers[held_out:])
    if len(unheard) < test or len(heard) < train + validation:
        raise InputError(
            f"its {len(names)} utterances of {len(speakers)} speakers divide into {len(heard)} for "
            f"training and validation and {len(unheard)} of other speakers for testing; "
            f"the profile's split asks for {train} + {validation} and {test}"
        )
    return {
        "train": heard[:train],
        "validation": heard[train:][:validation],
        "test": unheard[:test],
    }


def _convert(source: Path, target: Path | None, sample_rate: int) -> int:
    speech = read_mono(source, sample_rate)
    if not SHORTEST_S <= (seconds := len(speech) / sample_rate) <= LONGEST_S:
        raise InputError(
            f"{source} lasts {seconds:.2f} s; utterances take {SHORTEST_S} to {LONGEST_S} s"
        )
    if target:
        wav = io.BytesIO()  # libsndfile would call a full disk "System error"
        soundfile.write(wav, speech / np.abs(speech).max() / 2, sample_rate, "PCM_24", format="WAV")
        with atomic_write(target) as partial:
            partial.write_bytes(wav.getbuffer())
    return len(speech)


def build(source: Path, folder: Path, name: str, sample_rate: int, sizes: dict[str, int]) -> None:
    """Check every file of ``source``, and write the ones that the split takes to ``folder``."""
    names = [path.relative_to(source).as_posix() for path in audio_files(source)]
    if loose := [name for name in names if "/" not in name]:
        raise InputError(
            f"{source / loose[0]} has no speaker: put each speaker's files in one folder"
        )
    with blaming(f"corpus {name}"):
        splits = split_names(names, **sizes)
    files = {
        name: f"{split}/{index:06}.wav"
        for split in splits
        for index, name in enumerate(splits[split])
    }
    source, folder = source.resolve(), folder.resolve()
    tasks = [
        (source / name, folder / files[name] if name in files else None, sample_rate)
        for name in names
    ]
    samples = dict(zip(names, fan_out(_convert, tasks, "corpus"), strict=True))
    utterances = [
        asdict(Utterance(name, name.split("/")[0], split, files[name], samples[name]))
        for split in splits
        for name in splits[split]
    ]
    manifest = {"name": name, "sample_rate": sample_rate, "utterances": utterances}
    write_json(folder / MANIFEST, manifest)
