"""A trained network as estimators, each with one `Method` a training seed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from pgcc._types import Context
from pgcc.estimation.methods import CONTEXTS, Method, from_model
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.geometry.pair import Pair
from pgcc.lab.selection.networks import TrainedNetwork

Methods = dict[str, list[Method]]  # by estimator
_CACHED_BATCHES = 256


def _cached(evidence: Callable[[Pair, int], Scorer]) -> Callable[[Pair, int], Scorer]:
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
