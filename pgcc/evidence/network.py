"""Evidence from an exported network."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from pgcc._types import Array
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.features import cells
from pgcc.features.matrix import pgcc_matrix
from pgcc.geometry.limits import search_limit
from pgcc.geometry.pair import Pair
from pgcc.models.runtime import Model

_NETWORK_BATCH = 24  # frames whose features stay in the processor's cache


def run_on_cells(model: Model, inputs: dict[str, Array]) -> list[Array]:
    return model.run(cells.laid_out_for(model.inputs, inputs))


@lru_cache(maxsize=32)
def evidence_network(model: Model, pair: Pair, frame_length: int) -> Scorer:
    limit = search_limit(pair, frame_length)
    geometry = cells.pair_inputs(pair, limit)

    def score(frames: Frames) -> Evidence:
        starts = range(0, len(frames.raw), _NETWORK_BATCH)
        batches = (frames.levelled[start:][:_NETWORK_BATCH] for start in starts)
        outputs = [run_on_cells(model, cells.frame_inputs(each) | geometry) for each in batches]
        alone, increment, speech = map(np.concatenate, zip(*outputs, strict=True))
        return Evidence(alone, speech, increment)

    return Scorer(cells.scored_lags(pair, limit), score)


def matrix_network(model: Model, untouched: bool, pair: Pair, frame_length: int) -> Scorer:
    """The paper's kind of network gives only a delay; GCC-PHAT supplies its spread and activity."""
    card, classical = model.card, gcc_phat(pair, frame_length)

    def score(frames: Frames) -> Evidence:
        audio = frames.raw if untouched or not card.scaled else frames.levelled
        (lag,) = model.run(
            {"matrix": pgcc_matrix(audio, card.betas, np.array(card.lags), scaled=card.scaled)}
        )
        return replace(classical.score(frames), lag=lag.astype(float))

    return Scorer(classical.lags, score)
