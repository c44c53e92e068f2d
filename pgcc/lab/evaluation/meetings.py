"""Score `talkers`, and `locate` beside it, in each condition of a scenario in random rooms."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pgcc.api import locate, talkers
from pgcc.errors import SignalWarning
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.lab.evaluation import talker_metrics
from pgcc.lab.evaluation.candidates import Candidate, described
from pgcc.lab.evaluation.methods import frame_ms
from pgcc.lab.evaluation.networks import network_candidates
from pgcc.lab.evaluation.seeds import over_seeds
from pgcc.lab.evaluation.talker_metrics import Counts
from pgcc.lab.meetings import stored
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.scenarios.settings import Condition, Scenario
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.scenes import scene_counts

_SEVERAL = "-talkers-"  # in the name of an estimator that `talkers` runs


def _of_network(network: TrainedNetwork) -> Iterator[Candidate]:
    for each in network_candidates(network, ("causal", "offline")):
        if not each.method.talkers:
            yield each
        if each.method.listens:
            name = f"{network.name}{_SEVERAL}{each.method.context}"
            yield replace(each, name=name, about=f"{each.about}, finding several talkers")


def candidates(scenario: Scenario, networks: Sequence[TrainedNetwork]) -> list[Candidate]:
    """A pair network goes with the shipped talker network, unless a later one has its name."""
    assert scenario.ring
    found = {each.name: each for network in networks for each in _of_network(network)}
    return [each.for_array(MicArray(scenario.ring.mics_m)) for each in found.values()]


def _score_scene(
    scenes: Path, condition: Condition, index: int, networks: Sequence[TrainedNetwork], seed: int
) -> dict[str, list[Counts]]:
    """Each estimator's counts with each training seed."""
    assert condition.scenario.ring
    scene, found = stored.read(scenes, condition, index, seed), {}
    settings: dict[str, Any] = {
        "mics_m": condition.scenario.ring.mics_m,
        "sample_rate": SAMPLE_RATE,
    }
    with warnings.catch_warnings(action="ignore", category=SignalWarning):  # counted, not printed
        for each in candidates(condition.scenario, networks):
            call = talkers if each.name.endswith(_SEVERAL + each.method.context) else locate
            if not each.left_out:
                answers = (call(scene.audio, method=method, **settings) for method in each.seeds)
                found[each.name] = [talker_metrics.counts(scene, own) for own in answers]
    return found


def score(
    conditions: Sequence[Condition], scenes: Path, networks: Sequence[TrainedNetwork], seed: int
) -> dict[str, Any]:
    """As `conditions.score`."""
    scenario, counts = conditions[0].scenario, scene_counts(scenes)
    portable = [network.absolute() for network in networks]
    tasks = [
        (scenes, condition, index, portable, seed)
        for condition in conditions
        for index in range(counts[condition.group])
    ]
    gathered: dict[tuple[Condition, str], list[list[Counts]]] = defaultdict(list)
    for task, scored in zip(tasks, fan_out(_score_scene, tasks, "scoring"), strict=True):
        for name, seeds in scored.items():
            gathered[task[1], name].append(seeds)
    known, rows = {each.name: each for each in candidates(scenario, networks)}, []
    for (condition, name), by_scene in gathered.items():
        runs = [
            talker_metrics.figures(run, with_latency=scenario.talker == "change")
            for run in zip(*by_scene, strict=True)
        ]
        method = known[name].method
        row = condition.row(name, method.context, frame_ms(method), SAMPLE_RATE)
        rows.append(row | over_seeds(runs))
    return {"rows": rows} | described([*known.values()], with_peers=False)
