"""Which estimators are scored in a scenario."""

from collections.abc import Sequence

from pgcc.errors import InputError
from pgcc.estimation.methods import CONTEXTS, Method
from pgcc.geometry.pair import Pair
from pgcc.lab.estimators import REGISTERED
from pgcc.lab.evaluation.networks import Methods, network_methods
from pgcc.lab.scenarios.settings import Scenario
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.settings import Signal


def scenario_methods(
    scenario: Scenario, signal: Signal, networks: Sequence[TrainedNetwork], pairs: set[Pair]
) -> Methods:
    """Each estimator that suits the scenario and fits all of these ``pairs``."""
    excerpt = scenario.excerpt_samples
    found: Methods = {
        name: [Method(evidence, context, signal.sample_rate, excerpt or signal.frame_length)]
        for name, (evidence, context) in REGISTERED.items()
        if not scenario.ring and (context == "frame" or not excerpt)
    }
    for network in networks:
        contexts = CONTEXTS[-1:] if excerpt else CONTEXTS
        added = network_methods(network, contexts, for_array=bool(scenario.ring))
        for name, seeds in added.items():
            if name in found:
                raise InputError(f"two estimators are named {name}")
            if all(seeds[0].fits(pair) for pair in pairs):
                found[name] = seeds
    return found
