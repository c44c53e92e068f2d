"""Which estimators meet in a condition."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pgcc.errors import InputError
from pgcc.estimation import methods
from pgcc.estimation.methods import Method
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.geometry.pair import Pair
from pgcc.lab.estimators import REGISTERED
from pgcc.lab.simulation.config import Signal
from pgcc.lab.simulation.scenes import Condition
from pgcc.models import runtime as models


@dataclass(frozen=True)
class Entrant:
    """A trained network. One of our kind is scored as ``<name>-<context>`` in each context."""

    name: str
    files: tuple[Path, ...]  # one a training seed
    scenarios: tuple[str, ...] | None = None

    def require_unheard(self, speakers: list[str]) -> None:
        for file in self.files:
            if heard := sorted(set(speakers) & set(models.load(file).card.speakers)):
                raise InputError(
                    f"{file.name} ({self.name}) cannot be scored on speakers "
                    f"that it trained on: {', '.join(heard[:5])}"
                )


def _remembering(evidence: Callable[[Pair, int], Scorer]) -> Callable[[Pair, int], Scorer]:
    """A network's three contexts share its evidence, which is most of their cost."""
    seen: dict[tuple[Pair, int], Evidence] = {}

    @lru_cache
    def scorer(pair: Pair, frame_length: int) -> Scorer:
        inner = evidence(pair, frame_length)

        def score(frames: Frames) -> Evidence:
            if (key := (pair, hash(frames.raw.tobytes()))) not in seen:
                if len(seen) > 256:
                    seen.clear()
                seen[key] = inner.score(frames)
            return seen[key]

        return Scorer(inner.lags, score)

    return scorer


def lineup(
    condition: Condition, signal: Signal, entrants: list[Entrant], pairs: set[Pair]
) -> dict[str, list[Method]]:
    """Each estimator that fits all of the condition's ``pairs``, with one method a seed."""
    scenario, found = condition.scenario, {}
    for name, (evidence, context) in REGISTERED.items():
        if not (scenario.ring or (scenario.excerpt_samples and context != "frame")):
            found[name] = [
                Method(
                    evidence,
                    context,
                    signal.sample_rate,
                    scenario.excerpt_samples or signal.frame_length,
                )
            ]
    for entrant in entrants:
        seeds = [methods.from_model(file, "frame", untouched=True) for file in entrant.files]
        wanted = entrant.scenarios is None or condition.name in entrant.scenarios
        if not (wanted and all(seeds[0].fits(pair) for pair in pairs)):
            continue
        if seeds[0].needs_speech:
            seeds = [replace(seed, evidence=_remembering(seed.evidence)) for seed in seeds]
            contexts = methods.CONTEXTS[-1:] if scenario.excerpt_samples else methods.CONTEXTS
            added = {
                f"{entrant.name}-{context}": [replace(seed, context=context) for seed in seeds]
                for context in contexts
            }
        else:
            added = {} if scenario.ring else {entrant.name: seeds}
        if taken := added.keys() & found.keys():
            raise InputError(f"two estimators are named {taken.pop()}")
        found |= added
    return found
