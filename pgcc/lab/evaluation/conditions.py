"""Score every estimator in each condition of a scenario."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from pgcc.geometry.pair import Pair
from pgcc.lab.evaluation import metrics
from pgcc.lab.evaluation.methods import scenario_methods
from pgcc.lab.evaluation.seeds import over_seeds
from pgcc.lab.evaluation.trials import Trial, array_trial, pair_trial, peer_trials
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.scenarios.recordings import Renderer, pairs_of
from pgcc.lab.scenarios.settings import Condition
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.scenes import scene_counts
from pgcc.lab.simulation.settings import Signal

_SCENES_PER_TASK = 10
_SCATTER_POINTS = 400  # frames of each estimator that are kept for the report's scatter plot

Outcome = tuple[str, str, int, Trial]  # estimator, context, training seed, and its trial


def _run(
    condition: Condition,
    span: slice,
    renderer: Renderer,
    signal: Signal,
    networks: Sequence[TrainedNetwork],
    pairs: set[Pair],
) -> list[Outcome]:
    scenario, outcomes = condition.scenario, list[Outcome]()
    methods = scenario_methods(scenario, signal, networks, pairs)
    for recording in renderer.recordings(condition, span):
        for name, seeds in methods.items():
            for seed, method in enumerate(seeds):
                trial = (array_trial if scenario.ring else pair_trial)(method, recording)
                if scenario.excerpt_samples:  # one answer for the excerpt
                    outcomes.append((name, "excerpt", seed, trial.last_frame()))
                else:
                    outcomes.append((name, method.context, seed, trial))
        if scenario.ring:
            outcomes += [(name, how, 0, trial) for name, how, trial in peer_trials(recording)]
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
    trials: dict[tuple[str, str], dict[int, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for name, context, seed, trial in outcomes:
        trials[name, context][seed].append(trial)
    for (name, context), seeds in trials.items():
        runs = [_figures(condition, run, sample_rate, speed_of_sound) for run in seeds.values()]
        yield {
            "scenario": condition.name,
            "estimator": name,
            "snr_db": condition.snr_db,
            "rt60_s": condition.rt60_s,
            "spacing_m": condition.spacing_m,
            "context": context,
            **over_seeds(runs),
            "rmse_by_seed_ms": [run.get("rmse_ms") for run in runs] if len(runs) > 1 else None,
            "points": _scatter_points(condition, seeds[0]),
        }


def score(
    conditions: Sequence[Condition],
    renderer: Renderer,
    signal: Signal,
    networks: Sequence[TrainedNetwork],
) -> list[dict[str, Any]]:
    """A row for each condition and estimator."""
    by_group = {condition.group: condition for condition in conditions}
    pairs = {group: pairs_of(renderer.scenes, condition) for group, condition in by_group.items()}
    starts = range(0, max(scene_counts(renderer.scenes).values()), _SCENES_PER_TASK)
    shared = (renderer, signal, [network.absolute() for network in networks])
    tasks = [
        (condition, slice(start, start + _SCENES_PER_TASK), *shared, pairs[condition.group])
        for condition in conditions
        for start in starts
    ]
    results = zip((task[0] for task in tasks), fan_out(_run, tasks, "scoring"), strict=True)
    rows: list[dict[str, Any]] = []
    for condition, parts in groupby(results, key=lambda result: result[0]):
        outcomes = [outcome for _, part in parts for outcome in part]
        speed_of_sound = next(iter(pairs[condition.group])).speed_of_sound
        rows += _rows(condition, outcomes, signal.sample_rate, speed_of_sound)
    return rows
