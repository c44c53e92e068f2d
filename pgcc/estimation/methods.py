"""The methods by name: an evidence function, and how much of the recording it may draw on."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from pgcc.errors import InputError
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.scorer import Evidence, Frames, Scorer
from pgcc.features import cells
from pgcc.features.matrix import pgcc_matrix
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE, SPEED_OF_SOUND, Pair
from pgcc.models import runtime as models
from pgcc.models.runtime import Model

Context: TypeAlias = Literal["frame", "causal", "offline"]
CONTEXTS: tuple[Context, ...] = ("frame", "causal", "offline")
NAMES = ("gcc-phat", *(f"pgcc-{context}" for context in CONTEXTS))
_NETWORK_BATCH = 24  # frames whose features stay in the processor's cache


@dataclass(frozen=True)
class Method:
    evidence: Callable[[Pair, int], Scorer]  # given the pair and the frame length
    context: Context = "frame"
    sample_rate: int = SAMPLE_RATE
    frame_length: int = FRAME_LENGTH
    model: Model | None = None

    @property
    def needs_speech(self) -> bool:
        return self.model is not None and self.model.card.kind == "evidence"

    def fits(self, pair: Pair) -> bool:
        return self.model is None or self.model.fits(_spacing_in_air(pair))

    def scorer(self, pair: Pair) -> Scorer:
        if self.model:
            self.model.require(_spacing_in_air(pair))
        return self.evidence(pair, self.frame_length)


Choice: TypeAlias = str | os.PathLike[str] | Method


def _spacing_in_air(pair: Pair) -> float:
    """A model knows delays, so under water it takes a pair for a much smaller one."""
    in_air = abs(pair.speed_of_sound / SPEED_OF_SOUND - 1) < 0.1
    return pair.spacing_m * (1 if in_air else SPEED_OF_SOUND / pair.speed_of_sound)


@lru_cache(maxsize=32)
def _network(model: Model, pair: Pair, _frame_length: int) -> Scorer:
    geometry = cells.pair_inputs(pair)

    def score(frames: Frames) -> Evidence:
        starts = range(0, len(frames.raw), _NETWORK_BATCH)
        spectra = (cells.spectra(frames.levelled[start:][:_NETWORK_BATCH]) for start in starts)
        outputs = [model.run(cells.frame_inputs(each) | geometry) for each in spectra]
        alone, increment, speech = map(np.concatenate, zip(*outputs, strict=True))
        return Evidence(alone, speech, increment)

    return Scorer(cells.scored_lags(pair), score)


def _regression(model: Model, untouched: bool, pair: Pair, frame_length: int) -> Scorer:
    """The paper's kind of network gives only a delay; GCC-PHAT supplies its spread and activity."""
    card, classical = model.card, gcc_phat(pair, frame_length)

    def score(frames: Frames) -> Evidence:
        audio = frames.raw if untouched or not card.scaled else frames.levelled
        (lag,) = model.run(
            {"matrix": pgcc_matrix(audio, card.betas, np.array(card.lags), scaled=card.scaled)}
        )
        return replace(classical.score(frames), lag=lag.astype(float))

    return Scorer(classical.lags, score)


def from_model(path: Path, context: Context, *, untouched: bool = False) -> Method:
    """``untouched`` hands the paper's CNN its frames without our removal of offset and gain."""
    model = models.load(path)
    rate, length = model.card.sample_rate, model.card.frame_length
    if model.card.kind == "evidence":
        return Method(partial(_network, model), context, rate, length, model)
    return Method(partial(_regression, model, untouched), "frame", rate, length, model)


def resolve(method: Choice, context: Context) -> Method:
    """Look up a name, or load a model that then uses ``context`` if it can."""
    if isinstance(method, Method):
        return method
    if method == "gcc-phat":
        return Method(gcc_phat)
    if method in NAMES:
        return from_model(models.SHIPPED, CONTEXTS[NAMES.index(str(method)) - 1])
    if not str(method).lower().endswith(".onnx"):
        raise InputError(
            f"the method {str(method)!r} is not {', '.join(NAMES)} or the path of an .onnx file"
        )
    return from_model(Path(method), context)


def resolve_live(method: Choice) -> Method:
    chosen = resolve(method, "causal")
    if chosen.context == "offline":
        raise InputError("pgcc-offline needs the whole recording; a stream can use pgcc-causal")
    return chosen
