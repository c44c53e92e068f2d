"""Evidence from an exported network."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from pgcc.errors import InputError, require
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.features import cells
from pgcc.features.matrix import pgcc_matrix
from pgcc.geometry.limits import search_limit
from pgcc.geometry.pair import SPEED_OF_SOUND, Pair
from pgcc.models.runtime import Model

_NETWORK_BATCH = 24  # frames whose features stay in the processor's cache
_PROBE_LAG = 2  # a small pair is quick to score
_LARGEST_OUTPUT = 1e6  # log-likelihoods and lags reach hundreds


@lru_cache(maxsize=32)
def evidence_network(model: Model, pair: Pair, frame_length: int) -> Scorer:
    limit = search_limit(pair, frame_length)
    geometry = cells.pair_inputs(pair, limit)

    def score(frames: Frames) -> Evidence:
        starts = range(0, len(frames.raw), _NETWORK_BATCH)
        spectra = (cells.spectra(frames.levelled[start:][:_NETWORK_BATCH]) for start in starts)
        outputs = [model.run(cells.frame_inputs(each) | geometry) for each in spectra]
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


@lru_cache(maxsize=8)
def require_working(model: Model) -> None:
    """A damaged model would otherwise pass for a recording with no speech."""
    card = model.card
    pair = Pair(_PROBE_LAG * SPEED_OF_SOUND / card.sample_rate, sample_rate=card.sample_rate)
    noise = np.sin(np.arange(2 * card.frame_length) ** 2).reshape(1, 2, -1).astype(np.float32)
    try:
        if card.kind == "evidence":
            scorer = evidence_network(model, pair, card.frame_length)
        else:
            scorer = matrix_network(model, False, pair, card.frame_length)
        found = scorer.score(Frames(noise, card.sample_rate))
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{model.name} is damaged: its graph does not fit its card") from error
    outputs = [each for each in vars(found).values() if each is not None]
    require(
        found.alone.shape == (1, len(scorer.lags)) and all(len(each) == 1 for each in outputs),
        f"{model.name} is damaged: its outputs have the wrong shape",
    )
    require(
        all(np.abs(each).max() < _LARGEST_OUTPUT for each in outputs),
        f"{model.name} is damaged: its outputs are huge or not numbers",
    )
