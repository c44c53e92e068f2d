"""Score every estimator in each condition of a scenario."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.lab.evaluation import metrics
from pgcc.lab.evaluation.candidates import described
from pgcc.lab.evaluation.methods import excerpt_ms, frame_ms, scenario_candidates
from pgcc.lab.evaluation.seeds import over_seeds
from pgcc.lab.evaluation.trials import Trial, array_trial, pair_trial, peer_trials
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.scenarios.recordings import Renderer
from pgcc.lab.scenarios.settings import Condition
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.scenes import read_scenes, scene_counts
from pgcc.lab.simulation.settings import Signal

_SCENES_PER_TASK = 10
_SCATTER_POINTS = 400  # frames of each estimator that are kept for the report's scatter plot

Microphones = set[Pair] | MicArray


class _Estimator(NamedTuple):
    name: str
    context: str
    frame_ms: float


Outcome = tuple[_Estimator, int, Trial]  # with the training seed


def _run(
    condition: Condition,
    span: slice,
    renderer: Renderer,
    signal: Signal,
    networks: Sequence[TrainedNetwork],
    microphones: Microphones,
) -> list[Outcome]:
    scenario, outcomes = condition.scenario, list[Outcome]()
    candidates = scenario_candidates(scenario, signal, networks, microphones)
    scored, excerpt = (
        [each for each in candidates if not each.left_out],
        excerpt_ms(scenario, signal),
    )
    for recording in renderer.recordings(condition, span):
        for candidate in scored:
            for seed, method in enumerate(candidate.seeds):
                trial = (array_trial if scenario.ring else pair_trial)(method, recording)
                estimator = _Estimator(candidate.name, method.context, frame_ms(method))
                if excerpt:  # one answer for the excerpt
                    estimator = _Estimator(candidate.name, "excerpt", excerpt)
                    trial = trial.last_frame()
                outcomes.append((estimator, seed, trial))
        if scenario.ring:
            outcomes += [
                (_Estimator(name, context, round(1e3 * trial.frame_s, 1)), 0, trial)
                for name, context, trial in peer_trials(recording)
            ]
    return outcomes


def _figures(
    condition: Condition, trials: list[Trial], sample_rate: int, speed_of_sound: float
) -> metrics.Figures:
    if condition.scenario.ring:
        return metrics.azimuth_metrics(trials)
    figures = metrics.delay_metrics(trials, 1e3 / sample_rate, speed_of_sound)
    if condition.scenario.talker == "change":
        figures |= metrics.latency_metrics(trials, 1e3 / sample_rate)
    return figures


def _scatter_points(condition: Condition, trials: list[Trial]) -> list[list[float]] | None:
    """Truth and answer of some frames, if the scenario is a pair at one SNR and RT60."""
    scenario = condition.scenario
    if scenario.ring or not len(scenario.snr_db) == len(scenario.rt60_s or ()) == 1:
        return None
    points = metrics.frame_table(trials)[["truth", "answer"]].to_numpy()
    return list(points[:: len(points) // _SCATTER_POINTS + 1].round(4).tolist())


def _rows(
    condition: Condition, outcomes: list[Outcome], sample_rate: int, speed_of_sound: float
) -> Iterator[dict[str, Any]]:
    trials: dict[_Estimator, dict[int, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for estimator, seed, trial in outcomes:
        trials[estimator][seed].append(trial)
    for estimator, seeds in trials.items():
        runs = [_figures(condition, run, sample_rate, speed_of_sound) for run in seeds.values()]
        yield {
            **condition.row(*estimator, sample_rate),
            **over_seeds(runs),
            "rmse_by_seed_ms": [run.get("rmse_ms") for run in runs] if len(runs) > 1 else None,
            "points": _scatter_points(condition, seeds[0]),
        }


def microphones_of(scenes: Path, condition: Condition) -> tuple[Microphones, float]:
    """The ring, or the pair of each scene; and the speed of sound."""
    first = next(read_scenes(scenes, condition.group))
    if condition.scenario.ring:
        return MicArray(first.mics_m), first.speed_of_sound
    stored = read_scenes(scenes, condition.group)
    return {Pair(each.spacing_m, each.speed_of_sound) for each in stored}, first.speed_of_sound


def score(
    conditions: Sequence[Condition],
    renderer: Renderer,
    signal: Signal,
    networks: Sequence[TrainedNetwork],
) -> dict[str, Any]:
    """``rows`` has one for each condition and estimator, and ``about`` says what each estimator is.

    ``left_out`` has the reason for each estimator that lacks a row somewhere.
    """
    by_group = {condition.group: condition for condition in conditions}
    setups = {group: microphones_of(renderer.scenes, each) for group, each in by_group.items()}
    starts = range(0, max(scene_counts(renderer.scenes).values()), _SCENES_PER_TASK)
    shared = (renderer, signal, [network.absolute() for network in networks])
    tasks = [
        (condition, slice(start, start + _SCENES_PER_TASK), *shared, setups[condition.group][0])
        for condition in conditions
        for start in starts
    ]
    results = zip((task[0] for task in tasks), fan_out(_run, tasks, "scoring"), strict=True)
    rows: list[dict[str, Any]] = []
    for condition, parts in groupby(results, key=lambda result: result[0]):
        outcomes = [outcome for _, part in parts for outcome in part]
        rows += _rows(condition, outcomes, signal.sample_rate, setups[condition.group][1])

    scenario = conditions[0].scenario
    candidates = [
        candidate
        for microphones, _ in setups.values()
        for candidate in scenario_candidates(scenario, signal, networks, microphones)
    ]
    return {"rows": rows} | described(candidates, with_peers=bool(scenario.ring))
