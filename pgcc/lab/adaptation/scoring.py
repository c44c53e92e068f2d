"""The starting and the adapted network, on what was held out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pgcc._types import Array
from pgcc.estimation.methods import CONTEXTS, Method, from_model
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SAMPLE_RATE, SPEED_OF_SOUND
from pgcc.lab.adaptation.device import Device
from pgcc.lab.adaptation.pairs import Place, measured_rooms
from pgcc.lab.adaptation.task import simulated_rooms
from pgcc.lab.augmentation.recorded import RecordedNoise
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import Corpus, read_mono
from pgcc.lab.evaluation import metrics
from pgcc.lab.evaluation.seeds import over_seeds
from pgcc.lab.evaluation.trials import array_trial, pair_trial
from pgcc.lab.rooms.acoustics import LEAD
from pgcc.lab.scenarios.measured import onsets
from pgcc.lab.simulation.rendering import at_snr, convolve
from pgcc.labelled.recording import Label, LabelledRecording
from pgcc.labelled.scoring import locate_recording, score_recording

SNR_DB = (20, 10, 0)
_SCENES = 120  # at least, of each set that is played
_SENSOR_SNR_DB = 40  # under recorded noise, the microphones' own

Speech = list[tuple[str, Array]]  # each test utterance's name and samples
Judge = Callable[[Method], metrics.Figures]


def _scenes(speech: Speech, count: int) -> Iterator[tuple[str, Array, float, np.random.Generator]]:
    """An utterance, an SNR and a generator for each."""
    for index in range(count):
        name, dry = speech[index % len(speech)]
        snr_db = SNR_DB[(index + index // len(speech)) % len(SNR_DB)]
        yield name, dry, snr_db, seeding.generator("held out", index)


def _in_places(places: Sequence[Place], speech: Speech) -> list[LabelledRecording]:
    """The test speakers at each place, with white noise."""
    found, rounds = [], -(-_SCENES // len(places))
    in_turn = [place for place in places for _ in range(rounds)]
    for place, (name, dry, snr_db, rng) in zip(in_turn, _scenes(speech, len(in_turn)), strict=True):
        clean = convolve(dry, place.responses, onsets(place.responses).min())
        audio = clean + at_snr(rng.standard_normal(clean.shape, np.float32), clean, snr_db)
        found.append(_recording(name, audio, place.array, place.label, dry))
    return found


def _in_noise(device: Device, speech: Speech) -> list[tuple[LabelledRecording, Array]]:
    """The test speakers at a pair, with the held-out noise; and that noise alone."""
    bank = measured_rooms(device.held_out.places) or simulated_rooms(
        device.spacings_m, _SCENES, seeding.number("held out")
    )
    noise, found = RecordedNoise(device.held_out.noises), []
    for index, (name, dry, snr_db, rng) in enumerate(_scenes(speech, _SCENES)):
        rooms = bank[index % len(bank)]
        own, other = rng.choice(len(rooms), 2, replace=False)
        clean = convolve(dry, rooms.responses[own].astype(np.float32), LEAD)
        added = at_snr(noise.at_pair(len(dry), rooms.responses[other], rng).T, clean, snr_db)
        added += at_snr(rng.standard_normal(clean.shape, np.float32), clean, _SENSOR_SNR_DB)
        pair, label = MicArray.pair(rooms.spacing_m), Label(tdoa_s=rooms.tdoa_s[own])
        found.append((_recording(name, clean + added, pair, label, dry), added))
    return found


def _recording(
    name: str, audio: Array, array: MicArray, label: Label, dry: Array
) -> LabelledRecording:
    return LabelledRecording(
        name=name, audio=audio, sample_rate=SAMPLE_RATE, array=array, labels=(label,), dry=dry
    )


def _played_figures(recordings: Sequence[LabelledRecording], method: Method) -> metrics.Figures:
    if np.isfinite(recordings[0].labels[0].tdoa_s):
        trials = [pair_trial(method, recording) for recording in recordings]
        return metrics.delay_metrics(trials, 1e3 / SAMPLE_RATE, SPEED_OF_SOUND)
    return metrics.azimuth_metrics([array_trial(method, recording) for recording in recordings])


def _noise_figures(
    scenes: Sequence[tuple[LabelledRecording, Array]], method: Method
) -> metrics.Figures:
    alone = [pair_trial(method, replace(recording, audio=noise)) for recording, noise in scenes]
    active = np.concatenate([trial.active for trial in alone]).mean()
    return _played_figures([each for each, _ in scenes], method) | {"noise_active": float(active)}


def _recorded_figures(recordings: Sequence[LabelledRecording], method: Method) -> metrics.Figures:
    scores = [score_recording(each, locate_recording(each, method)) for each in recordings]
    return metrics.pooled_figures(scores)


def _sets(device: Device, speech: Speech) -> Iterator[tuple[str, str, str, Judge]]:
    """Each one's name, kind and description, and what scores a method on it."""
    held, levels = device.held_out, f"at {min(SNR_DB)} to {max(SNR_DB)} dB"
    for folder in dict.fromkeys(each.folder for each in held.recordings):
        own = [each.recording for each in held.recordings if each.folder == folder]
        name = f"recordings of {folder.as_posix()}"
        yield name, "recorded", f"{len(own)} files", partial(_recorded_figures, own)
    if held.places:
        about = f"{len({place.file for place in held.places})} files, white noise {levels}"
        yield "rooms", "played", about, partial(_played_figures, _in_places(held.places, speech))
    if held.noises:
        seconds = sum(noise.shape[1] for noise in held.noises) / SAMPLE_RATE
        about = f"{seconds:.0f} s, {levels} in {'held-out' if held.places else 'simulated'} rooms"
        yield "noise", "played", about, partial(_noise_figures, _in_noise(device, speech))


def before_and_after(device: Device, corpus: Corpus, adapted: Sequence[Path]) -> dict[str, Any]:
    """For each held-out set, a row for each context and ``weights``; after is the seeds' mean."""
    utterances = corpus.split("test")[:_SCENES]
    speech = [(each.name, read_mono(corpus.folder / each.file, SAMPLE_RATE)) for each in utterances]
    return {
        name: {
            "kind": kind,
            "about": about,
            "rows": [
                {"weights": weights, "context": context}
                | over_seeds([judge(from_model(file, context)) for file in files])
                for context in CONTEXTS
                for weights, files in (("before", [device.start]), ("after", adapted))
            ],
        }
        for name, kind, about, judge in _sets(device, speech)
    }
