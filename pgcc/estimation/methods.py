"""The methods by name: an evidence function, and how much of the recording it may draw on."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from pgcc._types import Context
from pgcc.errors import InputError
from pgcc.estimation.probe import require_working
from pgcc.evidence.bodies import by_the_shortest_path
from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.groups import GroupScorer, one_by_one, sharing_cues
from pgcc.evidence.network import evidence_network, matrix_network
from pgcc.evidence.scorer import Scorer
from pgcc.geometry.limits import centimetre_hint
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE, SPEED_OF_SOUND, Pair
from pgcc.geometry.pairing import Mics
from pgcc.models import runtime
from pgcc.models.runtime import Model
from pgcc.speech.detector import SpeechDetector

CONTEXTS: tuple[Context, ...] = ("frame", "causal", "offline")
_CLASSICAL: dict[str, Context] = {
    "gcc-phat": "frame",
    "gcc-phat-causal": "causal",
    "gcc-phat-offline": "offline",
}
_LEARNED = {f"pgcc-{context}": context for context in CONTEXTS}
NAMES = (*_CLASSICAL, *_LEARNED)
_TOLERANCE = 0.01  # of the spacings that a model trained on


@dataclass(frozen=True)
class Method:
    evidence: Callable[[Pair, int], Scorer]  # given the pair and the frame length
    context: Context = "frame"
    sample_rate: int = SAMPLE_RATE
    frame_length: int = FRAME_LENGTH
    model: Model | None = None
    detector: Model | None = None  # of speech; it comes with a network of our kind
    talkers: Model | None = None  # in place of the shipped talker network

    @property
    def frame_s(self) -> float:
        return self.frame_length / self.sample_rate

    @property
    def any_sound(self) -> bool:
        return self.evidence is gcc_phat

    @property
    def listens(self) -> bool:
        """Whether it runs the speech detector, which needs more than one frame."""
        return self.detector is not None and self.context != "frame"

    def talker_network(self) -> Model:
        return self.talkers or _working(runtime.SHIPPED_TALKERS)

    def new_detector(self) -> SpeechDetector | None:
        return SpeechDetector(self.detector) if self.detector and self.listens else None

    @property
    def needs_speech(self) -> bool:
        return self.model is not None and self.model.card.kind == "evidence"

    def fits(self, pair: Pair) -> bool:
        if self.model is None:
            return True
        low, high = self.model.card.spacing_range_m
        return low * (1 - _TOLERANCE) <= _spacing_in_air(pair) <= high * (1 + _TOLERANCE)

    def scorer(self, pair: Pair, spacing_m: float | None = None) -> Scorer:
        """``spacing_m`` is the microphones' own, if ``pair`` stands for them and a body."""
        if self.model and not self.fits(pair):
            span, in_air_m = self.model.card.spacings, _spacing_in_air(pair)
            raise InputError(
                f"{self.model.name} is made for a spacing of {span}, not {in_air_m:g} m; "
                f"the method gcc-phat takes other spacings.{centimetre_hint(in_air_m)}"
            )
        scorer = self.evidence(pair, self.frame_length)
        if not self.needs_speech:
            return scorer
        free_air_lag = pair.max_lag * (spacing_m or pair.spacing_m) / pair.spacing_m
        return by_the_shortest_path(scorer, gcc_phat(pair, self.frame_length), free_air_lag)

    def group_scorers(self, pairs: dict[Mics, Pair]) -> list[GroupScorer]:
        if self.model and self.model.card.shares_cues:
            return list(sharing_cues(self.model, pairs))
        return [one_by_one({mics: self.scorer(pair) for mics, pair in pairs.items()})]


Choice: TypeAlias = str | os.PathLike[str] | Method


def _spacing_in_air(pair: Pair) -> float:
    """A model knows delays, so under water it takes a pair for a much smaller one."""
    in_air = abs(pair.speed_of_sound / SPEED_OF_SOUND - 1) < 0.1
    return pair.spacing_m * (1 if in_air else SPEED_OF_SOUND / pair.speed_of_sound)


def _working(path: Path) -> Model:
    require_working(model := runtime.load(path))
    return model


def from_model(path: Path, context: Context, *, untouched: bool = False) -> Method:
    """Any of our three kinds of network goes with the shipped ones of the other two.

    ``untouched`` hands the paper's CNN its frames without our removal of offset and gain.
    """
    model = _working(path)
    rate, length = model.card.sample_rate, model.card.frame_length
    if model.card.kind == "matrix":
        return Method(partial(matrix_network, model, untouched), "frame", rate, length, model)
    own = {model.card.kind: model}
    network = own.get("evidence") or _working(runtime.SHIPPED)
    detector = own.get("speech") or _working(runtime.SHIPPED_DETECTOR)
    evidence = partial(evidence_network, network)
    return Method(evidence, context, rate, length, network, detector, own.get("talkers"))


def resolve(method: Choice, context: Context) -> Method:
    """Look up a name, or load a model that then uses ``context`` if it can."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str) and method in _CLASSICAL:
        return Method(gcc_phat, _CLASSICAL[method])
    if isinstance(method, str) and method in _LEARNED:
        return from_model(runtime.SHIPPED, _LEARNED[method])
    if not str(method).lower().endswith(".onnx"):
        raise InputError(
            f"the method {str(method)!r} is not {', '.join(NAMES)} or the path of an .onnx file"
        )
    return from_model(Path(method), context)


def resolve_live(method: Choice) -> Method:
    chosen = resolve(method, "causal")
    if chosen.context == "offline":
        family = "pgcc" if chosen.model else "gcc-phat"
        raise InputError(
            f"{family}-offline needs the whole recording; a stream can use {family}-causal"
        )
    return chosen
