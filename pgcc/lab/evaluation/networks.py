"""A trained network as estimators, each with one `Method` a training seed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from pgcc._types import Context
from pgcc.estimation.methods import CONTEXTS, from_model
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.geometry.pair import Pair
from pgcc.lab.evaluation.candidates import Candidate
from pgcc.lab.selection.networks import TrainedNetwork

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


def network_candidates(
    network: TrainedNetwork, contexts: Sequence[Context] = CONTEXTS
) -> list[Candidate]:
    """A network of our kind is ``<name>-<context>`` in each context; one of the paper's kind
    keeps its name."""
    seeds = [from_model(file, "frame", untouched=True) for file in network.files]
    if not seeds[0].needs_speech:
        return [Candidate(network.name, network.about, seeds, network.barred)]
    seeds = [replace(seed, evidence=_cached(seed.evidence)) for seed in seeds]
    return [
        Candidate(
            f"{network.name}-{context}",
            network.about,
            [replace(seed, context=context) for seed in seeds],
            network.barred,
        )
        for context in contexts
    ]
