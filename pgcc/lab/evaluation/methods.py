"""Which estimators are scored in a scenario."""

from collections import Counter
from collections.abc import Sequence

from pgcc.errors import require
from pgcc.estimation.methods import CONTEXTS, Method
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import Pair
from pgcc.lab.estimators import BASELINE, REGISTERED
from pgcc.lab.evaluation.candidates import Candidate, registered
from pgcc.lab.evaluation.networks import network_candidates
from pgcc.lab.scenarios.settings import Scenario
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.lab.simulation.settings import Signal


def frame_ms(method: Method) -> float:
    return round(1e3 * method.frame_length / method.sample_rate, 1)


def _matching_baselines(candidates: list[Candidate], sample_rate: int) -> list[Candidate]:
    """A network keeps the frames that it trained on, so the baseline is also run on those."""
    first = next(each for each in candidates if each.name == BASELINE)
    others = {frame_ms(each.method) for each in candidates} - {frame_ms(first.method)}
    return [
        Candidate(
            f"{BASELINE}-{ms:g}ms",
            f"{first.about}, on frames of {ms:g} ms",
            registered(BASELINE, sample_rate, round(ms * sample_rate / 1e3)).seeds,
        )
        for ms in sorted(others)
    ]


def _for_excerpts(candidate: Candidate, excerpt_ms: float) -> Candidate:
    method = candidate.method
    if method.needs_speech:
        too_short = excerpt_ms < frame_ms(method)
        return candidate.unless("an excerpt is shorter than its frame" if too_short else None)
    if method.context != "frame":
        return candidate.unless("an excerpt is one frame, so there is nothing to track")
    is_one_frame = excerpt_ms == frame_ms(method)
    return candidate.unless(None if is_one_frame else "its frame is not one excerpt")


def excerpt_ms(scenario: Scenario, signal: Signal) -> float | None:
    samples = scenario.excerpt_samples
    return samples and round(1e3 * samples / signal.sample_rate, 1)


def scenario_candidates(
    scenario: Scenario,
    signal: Signal,
    networks: Sequence[TrainedNetwork],
    microphones: set[Pair] | MicArray,
) -> list[Candidate]:
    """Every estimator. Those that do not suit the scenario or its ``microphones`` say why."""
    excerpt, rate = excerpt_ms(scenario, signal), signal.sample_rate
    length = scenario.excerpt_samples or signal.frame_length
    found = [registered(name, rate, length) for name in REGISTERED]
    for network in networks:
        found += network_candidates(network, CONTEXTS[-1:] if excerpt else CONTEXTS)
    if isinstance(microphones, MicArray):
        found = [each.for_array(microphones) for each in found]
    elif excerpt:
        found = [_for_excerpts(each.for_pairs(microphones), excerpt) for each in found]
    else:
        found = [each.for_pairs(microphones) for each in found + _matching_baselines(found, rate)]
    name, count = Counter(each.name for each in found).most_common(1)[0]
    require(count == 1, f"two estimators are named {name}")
    return found
