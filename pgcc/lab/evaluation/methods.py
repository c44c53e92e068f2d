"""Which estimators are scored where, each as one `Method` a training seed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from pgcc.errors import InputError
from pgcc.estimation.methods import CONTEXTS, Context, Method, from_model
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.geometry.pair import Pair
from pgcc.lab.estimators import REGISTERED, EvidenceFunction
from pgcc.lab.scenarios.settings import Scenario
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.settings import Signal

Methods = dict[str, list[Method]]  # by estimator
_CACHED_BATCHES = 256


def _cached(evidence: EvidenceFunction) -> EvidenceFunction:
    """A network's three contexts share its evidence, which is most of their cost."""
    seen: dict[tuple[Pair, int], Evidence] = {}

    @lru_cache
    def scorer(pair: Pair, frame_length: int) -> Scorer:
        inner = evidence(pair, frame_length)

        def score(frames: Frames) -> Evidence:
            if (key := (pair, hash(frames.raw.tobytes()))) not in seen:
                if len(seen) > _CACHED_BATCHES:
                    seen.clear()
                seen[key] = inner.score(frames)
            return seen[key]

        return Scorer(inner.lags, score)

    return scorer


def network_methods(
    network: TrainedNetwork, contexts: Sequence[Context] = CONTEXTS, *, for_array: bool
) -> Methods:
    """A network of our kind is ``<name>-<context>`` in each context.

    One of the paper's kind keeps its name. It gives only a delay, which is no use to an array.
    """
    seeds = [from_model(file, "frame", untouched=True) for file in network.files]
    if not seeds[0].needs_speech:
        return {} if for_array else {network.name: seeds}
    seeds = [replace(seed, evidence=_cached(seed.evidence)) for seed in seeds]
    return {
        f"{network.name}-{context}": [replace(seed, context=context) for seed in seeds]
        for context in contexts
    }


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
