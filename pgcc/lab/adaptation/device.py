"""A team's folders, read and split into what trains and what is held out."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from pgcc._types import Array
from pgcc.errors import blaming, require
from pgcc.estimation.methods import Method, from_model
from pgcc.geometry.array_file import load_array
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.adaptation.labels import FrameLabels, frame_labels
from pgcc.lab.adaptation.pairs import Place, microphones_only, spacings_m
from pgcc.lab.adaptation.sources import Adapt, HoldOut, has_pairs
from pgcc.lab.common.storage import sha256
from pgcc.lab.data.corpus import Corpus, audio_files, read_audio, read_mono
from pgcc.lab.scenarios import measured
from pgcc.lab.selection.networks import heard_files
from pgcc.labelled.folder import ARRAY_FILE, played, read_folder
from pgcc.labelled.recording import Label, LabelledRecording

FRAMES = 8  # in a clip from a recording, whose labels and pauses may be short
_SHORTEST_NOISE_S = 2
_LONGEST_RESPONSE_S = 20


@dataclass(frozen=True)
class Recording:
    folder: Path
    recording: LabelledRecording  # a channel a microphone, at the network's sample rate
    frames: FrameLabels


@dataclass(frozen=True)
class Part:
    places: list[Place] = field(default_factory=list)
    noises: list[Array] = field(default_factory=list)  # each (channels, samples)
    recordings: list[Recording] = field(default_factory=list)


@dataclass(frozen=True)
class Device:
    start: Path  # the model that adaptation starts from
    training: Part
    held_out: Part
    spacings_m: list[float]  # of its pairs
    heard_sha256: list[str]  # the files that train, here and for the starting model


def _places_of_pairs(folder: Path) -> list[Place]:
    pairs = measured.read_pairs(folder)
    responses = measured.read_responses(folder, pairs, SAMPLE_RATE)
    return [
        Place(pair.file, MicArray.pair(pair.spacing_m), Label(tdoa_s=pair.tdoa_s), response)
        for pair, response in zip(pairs, responses, strict=True)
    ]


def _places_of_labels(folder: Path, start: Method, speech: Array) -> list[Place]:
    places = []
    for recorded in map(microphones_only, read_folder(folder)):
        name, responses = recorded.name, recorded.audio.T
        require(len(recorded.labels) == 1, f"{name} is an impulse response, so it needs one label")
        require(responses.any(axis=1).all(), f"{name} has a silent channel")
        require(
            responses.shape[1] <= _LONGEST_RESPONSE_S * SAMPLE_RATE and _dies_away(responses),
            f"{name} is no impulse response; recordings of talkers go under adapt.recordings",
        )
        heard = played(recorded, speech)
        heard = replace(heard, labels=(replace(heard.labels[0], start_s=0, end_s=np.inf),))
        places.append(Place(name, recorded.array, frame_labels(heard, start).labels[0], responses))
    return places


def _dies_away(responses: Array) -> bool:
    """Whether most of the energy is in the half second about the highest peak."""
    energy, half = (responses**2).sum(axis=0), SAMPLE_RATE // 2
    peak = int(energy.argmax())
    return bool(energy[max(peak - half // 10, 0) : peak + half].sum() > 0.7 * energy.sum())


def _noises(folder: Path, array: MicArray | None) -> dict[Path, Array]:
    found = {}
    for file in audio_files(folder):
        audio = read_audio(file, SAMPLE_RATE)
        require(
            len(audio) >= _SHORTEST_NOISE_S * SAMPLE_RATE,
            f"{file} is under {_SHORTEST_NOISE_S} s long",
        )
        if array and audio.shape[1] > 1:
            own = LabelledRecording(
                name=str(file), audio=audio, sample_rate=SAMPLE_RATE, array=array, labels=()
            )
            audio = microphones_only(own).audio
        found[file] = audio.T[audio.any(axis=0)]
    return found


def _pauses(recording: Recording) -> list[Array]:
    """Its stretches with no talker that fill a clip."""
    runs = ndimage.find_objects(ndimage.label(recording.frames.speech == 0)[0])
    audio = recording.recording.audio.T
    stretches = [
        audio[:, run.start * FRAME_LENGTH : run.stop * FRAME_LENGTH]
        for (run,) in runs
        if run.stop - run.start >= FRAMES
    ]
    return [each for each in stretches if each.any(axis=1).all()]


def read_device(settings: Adapt, corpus: Corpus, default_spacing_m: float) -> Device:
    assert settings.start
    start = from_model(settings.start, "offline")
    speech = read_mono(corpus.folder / corpus.split("train")[0].file, SAMPLE_RATE)
    hold_out = HoldOut(settings.held_out, heard_files(settings.start))
    training, held_out, arrays = Part(), Part(), set[MicArray]()
    if rooms := settings.rooms:
        with blaming("rooms"):
            places = (
                _places_of_pairs(rooms)
                if has_pairs(rooms)
                else _places_of_labels(rooms, start, speech)
            )
            held = hold_out.split(rooms, {place.file for place in places})
        for place in places:
            (held_out if place.file in held else training).places.append(place)
            arrays.add(place.array)
    for folder in settings.recordings:
        with blaming(f"recordings: {folder}"):
            labelled = read_folder(folder)
            held = hold_out.split(folder, labelled.labels)
            for each in map(microphones_only, labelled):
                part = held_out if each.name in held else training
                part.recordings.append(
                    recording := Recording(folder, each, frame_labels(each, start))
                )
                part.noises.extend(_pauses(recording))
                arrays.add(each.array)
    if settings.noise:
        file = settings.noise / ARRAY_FILE
        with blaming("noise"):
            array = load_array(file) if file.is_file() else None
            noises = _noises(settings.noise, array)
        arrays |= {array} if array else set()
        for file, noise in noises.items():
            # A team may have one file of each noise, so each gives its end and none all of itself.
            cut = round(noise.shape[1] * (1 - settings.held_out))
            for part, piece in ((training, noise[:, :cut]), (held_out, noise[:, cut:])):
                part.noises.extend([piece] if piece.any() else [])
            hold_out.heard.add(sha256(file))
    arrays = arrays or {MicArray.pair(default_spacing_m)}
    spacings = {spacing for array in arrays for spacing in spacings_m(array).values()}
    return Device(settings.start, training, held_out, sorted(spacings), sorted(hold_out.heard))
