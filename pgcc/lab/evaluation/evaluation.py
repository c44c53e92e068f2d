"""Score the estimators in one condition, through the calls that users make."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

import pgcc
from pgcc._types import Array
from pgcc.estimation.methods import CONTEXTS, Method
from pgcc.geometry.pair import Pair
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import read_mono
from pgcc.lab.evaluation import metrics, peers
from pgcc.lab.evaluation.lineup import Entrant, lineup
from pgcc.lab.evaluation.metrics import Trial
from pgcc.lab.simulation.config import RECORDED, Signal
from pgcc.lab.simulation.rendering import Rendering, render, speech_frames
from pgcc.lab.simulation.scenes import Condition, Scene, read_scenes

_EXCERPTS = 4  # of each utterance
_PROBES = 4  # speech frames of each utterance on which direction finders are compared
_PICTURED = 400  # frames of each estimator that are kept for the report's scatter plot
_noise = lru_cache(maxsize=4)(read_mono)


@dataclass(frozen=True)
class Bench:
    """All that is the same in every condition."""

    scenes: Path
    corpus: Path
    signal: Signal
    entrants: list[Entrant]
    noises: list[Path]
    seed: int


def _speech(rendering: Rendering, method: Method, rate: int, frames: int) -> Array:
    flags = speech_frames(rendering.dry, round(method.frame_length * rate / method.sample_rate))
    return np.append(flags, False)[:frames]  # resampling may round one more frame into being


def _pair_trial(
    method: Method, scene: Scene, rendering: Rendering, rate: int, excerpt: int | None
) -> Trial:
    def estimate(audio: Array) -> pgcc.Track:
        known = {"spacing_m": scene.spacing_m, "speed_of_sound": scene.speed_of_sound}
        return pgcc.estimate(audio, sample_rate=rate, method=method, gate=False, **known)  # type: ignore[arg-type]

    if excerpt:  # each one alone, for one answer
        count = len(rendering.audio) // excerpt
        starts = np.unique(np.linspace(0, count - 1, _EXCERPTS).astype(int)) * excerpt
        tracks = [estimate(rendering.audio[start : start + excerpt]) for start in starts]
        tdoa_s, std_s, active = (
            np.array([getattr(track, name)[-1] for track in tracks])
            for name in ("tdoa_s", "std_s", "active")
        )
        place, speech = np.zeros(len(starts), int), np.ones(len(starts), bool)
    else:
        track = estimate(rendering.audio)
        tdoa_s, std_s, active = track.tdoa_s, track.std_s, track.active
        place = np.searchsorted(rendering.starts, track.time_s * rate) - 1
        speech = _speech(rendering, method, rate, len(track))
    return Trial(
        tdoa_s * 1e3, scene.tdoa_s[place] * 1e3, std_s * 1e3, active, speech, counted=place > 0
    )


def _azimuth_truth(scene: Scene, rendering: Rendering, time_s: Array, rate: int) -> Array:
    x, y, _ = (scene.sources_m - scene.mics_m.mean(axis=0)).T
    return np.asarray(
        np.degrees(np.arctan2(y, x))[np.searchsorted(rendering.starts, time_s * rate) - 1]
    )


def _probes(speech: Array) -> Array:
    spoken = np.flatnonzero(speech)
    return np.isin(
        np.arange(len(speech)),
        spoken[((np.arange(_PROBES) + 0.5) * len(spoken) / _PROBES).astype(int)],
    )


def _array_trial(method: Method, scene: Scene, rendering: Rendering, rate: int) -> Trial:
    found = pgcc.locate(
        rendering.audio,
        sample_rate=rate,
        mics_m=scene.mics_m,
        method=method,
        speed_of_sound=scene.speed_of_sound,
        gate=False,
    )
    speech = _speech(rendering, method, rate, len(found))
    truth = _azimuth_truth(scene, rendering, found.time_s, rate)
    return Trial(found.azimuth_deg, truth, found.std_deg, found.active, speech, _probes(speech))


def _peer_trials(scene: Scene, rendering: Rendering, rate: int) -> Iterator[tuple[str, str, Trial]]:
    """Each peer in each context: given the frame, all audio up to its end, or all audio."""
    frame, audio = round(0.064 * rate), rendering.audio
    probes = np.flatnonzero(_probes(speech_frames(rendering.dry, frame)))
    truth, every = (
        _azimuth_truth(scene, rendering, (probes + 0.5) * frame / rate, rate),
        np.ones(len(probes), bool),
    )
    for name in peers.ALGORITHMS:
        peer = peers.Peer(name, scene.mics_m, rate, scene.speed_of_sound)
        answers = (
            [peer.azimuth_deg(audio[index * frame :][:frame]) for index in probes],
            [peer.azimuth_deg(audio[: (index + 1) * frame]) for index in probes],
            [peer.azimuth_deg(audio)] * len(probes),
        )
        for context, answer in zip(CONTEXTS, answers, strict=True):
            yield (
                f"{name}-{context}",
                context,
                Trial(np.array(answer), truth, truth * np.nan, ~every, every, every),
            )


def _rendered(condition: Condition, bench: Bench) -> Iterator[tuple[Scene, Rendering]]:
    scenario = condition.scenario
    for scene in read_scenes(bench.scenes, condition.group, slice(scenario.utterances)):
        noise = None
        if scenario.noise == RECORDED:
            noise = _noise(
                bench.noises[seeding.number(scene.name) % len(bench.noises)],
                bench.signal.sample_rate,
            )
        rendering = render(
            scene,
            bench.corpus,
            condition.snr_db,
            bench.seed,
            noise=noise,
            without_pauses=bool(scenario.excerpt_samples),
        )
        if len(rendering.audio) >= (scenario.excerpt_samples or 0):
            yield scene, rendering


def score(condition: Condition, bench: Bench) -> list[dict[str, Any]]:
    """One row an estimator."""
    scenario, rate = condition.scenario, bench.signal.sample_rate
    pairs = {
        Pair(scene.spacing_m, scene.speed_of_sound)
        for scene in read_scenes(bench.scenes, condition.group)
    }
    estimators = lineup(condition, bench.signal, bench.entrants, pairs)
    contexts: dict[str, str] = {name: seeds[0].context for name, seeds in estimators.items()}
    trials: dict[str, dict[int, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    with warnings.catch_warnings(action="ignore", category=pgcc.SignalWarning):
        for scene, rendering in _rendered(condition, bench):
            for name, seeds in estimators.items():
                for seed, method in enumerate(seeds):
                    trials[name][seed].append(
                        _array_trial(method, scene, rendering, rate)
                        if scenario.ring
                        else _pair_trial(method, scene, rendering, rate, scenario.excerpt_samples)
                    )
            for name, context, trial in (
                _peer_trials(scene, rendering, rate) if scenario.ring else ()
            ):
                contexts[name] = context
                trials[name][0].append(trial)

    def figures(name: str, run: list[Trial]) -> dict[str, float | None]:
        if scenario.ring:
            return metrics.azimuth_metrics(run)
        found = metrics.delay_metrics(run, 1e3 / rate, next(iter(pairs)).speed_of_sound)
        if scenario.talker == "change":
            method = estimators[name][0]
            found |= metrics.latency_metrics(
                run, 1e3 / rate, 1e3 * method.frame_length / method.sample_rate
            )
        return found

    def pictured(run: list[Trial]) -> list[list[float]]:
        points = np.concatenate([np.stack([trial.truth, trial.answer], axis=1) for trial in run])
        return list(points[:: len(points) // _PICTURED + 1].round(4).tolist())

    return [
        {
            "scenario": condition.name,
            "estimator": name,
            "snr_db": condition.snr_db,
            "rt60_s": condition.rt60_s,
            "spacing_m": condition.spacing_m,
            "context": "excerpt" if scenario.excerpt_samples else contexts[name],
            **metrics.over_seeds([figures(name, run) for run in runs.values()]),
            "rmse_by_seed_ms": [figures(name, run).get("rmse_ms") for run in runs.values()]
            if len(runs) > 1
            else None,
            "points": pictured(runs[0])
            if not scenario.ring and len(scenario.snr_db) == len(scenario.rt60_s or ()) == 1
            else None,
        }
        for name, runs in trials.items()
    ]
