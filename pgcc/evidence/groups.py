"""Scoring several pairs of an array at once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence.network import run_on_cells
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.features import cells
from pgcc.geometry.limits import search_limit
from pgcc.geometry.pair import FRAME_LENGTH, Pair
from pgcc.geometry.pairing import Mics
from pgcc.models.runtime import Model

_ALIKE = 0.6  # of a group's widest spacing
_ROWS = 144  # of pairs and frames, whose features stay in the processor's cache
# The pair that gives the cues is more coherent than this share of the others. One with a deaf
# microphone is among the least coherent, and one with a copied channel is the most.
_LEAD_RANK = 2 / 3


@dataclass(frozen=True)
class GroupScorer:
    """``score`` takes all channels' frames, and each pair's."""

    lags: dict[Mics, Array]
    score: Callable[[Frames, Mapping[Mics, Frames]], dict[Mics, Evidence]]


def one_by_one(scorers: dict[Mics, Scorer]) -> GroupScorer:
    return GroupScorer(
        {mics: scorer.lags for mics, scorer in scorers.items()},
        lambda _, by_pair: {mics: each.score(by_pair[mics]) for mics, each in scorers.items()},
    )


def sharing_cues(model: Model, pairs: dict[Mics, Pair]) -> Iterator[GroupScorer]:
    """Which cells hold a talker's direct sound is much the same at all pairs of a like spacing, so
    the network weighs them once."""
    left = sorted(pairs.items(), key=lambda each: -each[1].spacing_m)
    while left:
        count = sum(pair.spacing_m >= _ALIKE * left[0][1].spacing_m for _, pair in left)
        yield _group(model, tuple(left[:count]))
        left = left[count:]


@lru_cache(maxsize=16)
def _group(model: Model, widest_first: tuple[tuple[Mics, Pair], ...]) -> GroupScorer:
    members, pairs = zip(*widest_first, strict=True)
    limit = search_limit(pairs[0], FRAME_LENGTH)
    geometry = cells.pair_inputs(pairs[len(pairs) // 2], limit)
    geometry["places"] = np.concatenate([cells.places(pair, limit) for pair in pairs])
    lags = cells.scored_lags(pairs[0], limit)
    own = [cells.scored_lags(pair, search_limit(pair, FRAME_LENGTH)) for pair in pairs]
    used, among_used = np.unique(members, return_inverse=True)
    step = max(_ROWS // len(pairs), 1)

    def run(levelled: Array) -> list[Array]:
        inputs = _inputs(levelled[:, used], among_used.reshape(-1, 2))
        outputs = run_on_cells(model, inputs | geometry)
        return [each.reshape(len(pairs), len(levelled), -1) for each in outputs]

    def score(whole: Frames, _: Mapping[Mics, Frames]) -> dict[Mics, Evidence]:
        outputs = [run(whole.levelled[at : at + step]) for at in range(0, len(whole.raw), step)]
        alone, increment, speech = (np.concatenate(x, axis=1) for x in zip(*outputs, strict=True))
        found = {}
        for index, mics in enumerate(members):
            spare = (len(lags) - len(own[index])) // 2
            kept = np.s_[index, :, spare : len(lags) - spare]
            found[mics] = Evidence(alone[kept], speech[index, :, 0], increment[kept])
        return found

    return GroupScorer(dict(zip(members, own, strict=True)), score)


def _inputs(levelled: Array, members: Array) -> dict[str, Array]:
    """Each pair's phases, and one pair's cues."""
    (spectra, size), frames = cells.spectra(levelled), np.arange(len(levelled))
    phases = cells.phases(spectra, members.tolist())
    sums = np.ones(cells.WINDOWS, np.float32) @ phases["short"]
    coherence = np.vecdot(sums, sums).reshape(len(members), -1)
    lead = np.argsort(coherence, axis=0)[int(_LEAD_RANK * len(members))]
    own = {name: each[lead * len(frames) + frames] for name, each in phases.items()}
    return {"cues": cells.cues(**own, size=size[frames[:, None], members[lead]]), **phases}
