"""What an exported model says of itself."""

import json
import math
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

FORMAT_VERSION = 1
FEATURE_VERSION = 1  # of `pgcc.features`: a model works only with the features that it learned on
METADATA_KEY = "pgcc"  # where the card lies in an ONNX file
# The sample rates and frame lengths that each kind's features exist for.
_SIZES = {
    "evidence": ([16_000], [1024]),
    "speech": ([16_000], [1024]),
    "talkers": ([16_000], [1024]),
    "matrix": (range(8000, 192_001), range(64, 16_385)),
}


def _holds(values: object, *types: type) -> bool:
    return isinstance(values, tuple) and all(type(value) in types for value in values)


@dataclass(frozen=True, kw_only=True)
class ModelCard:
    """A model of the kind ``evidence`` reads `pgcc.features.cells` and scores every lag. One of
    the kind ``speech`` reads `pgcc.speech.features` and says when someone talks. One of the kind
    ``talkers`` reads `pgcc.multitalker.maps` and says who talks from where. One of the kind
    ``matrix`` reads the paper's feature matrix and gives a delay."""

    kind: Literal["evidence", "speech", "talkers", "matrix"]
    sample_rate: int
    frame_length: int
    spacing_range_m: tuple[float, float]
    corpus: str
    speakers: tuple[str, ...]  # heard in training or validation
    betas: tuple[float, ...] = ()  # the matrix's rows
    lags: tuple[int, ...] = ()  # and its columns
    scaled: bool = False
    shares_cues: bool = False  # whether several pairs of an array can go in at once
    training: dict[str, Any] = field(default_factory=dict)  # the settings that it trained with
    feature_version: int = FEATURE_VERSION

    def __post_init__(self) -> None:
        if self.kind not in _SIZES:
            raise ValueError(f"the kind {self.kind!r} is unknown")
        span_m, is_matrix = self.spacing_range_m, self.kind == "matrix"
        rates, lengths = _SIZES[self.kind]
        valid = {
            "sample_rate": type(self.sample_rate) is int and self.sample_rate in rates,
            "frame_length": type(self.frame_length) is int and self.frame_length in lengths,
            "spacing_range_m": _holds(span_m, int, float)
            and len(span_m) == 2
            and 0 < span_m[0] <= span_m[1] < math.inf,
            "corpus": isinstance(self.corpus, str),
            "speakers": _holds(self.speakers, str),
            "betas": _holds(self.betas, int, float) and bool(self.betas) == is_matrix,
            "lags": _holds(self.lags, int) and bool(self.lags) == is_matrix,
            "scaled": isinstance(self.scaled, bool),
            "shares_cues": isinstance(self.shares_cues, bool),
            "training": isinstance(self.training, dict),
        }
        for name, holds in valid.items():
            if not holds:
                value = getattr(self, name)
                raise ValueError(f"{name} cannot be {value!r:.60} in this kind of model")
        if self.feature_version != FEATURE_VERSION:
            raise ValueError(
                f"it has feature version {self.feature_version}; "
                f"this pgcc computes version {FEATURE_VERSION}"
            )

    @property
    def spacings(self) -> str:
        """The range in words, for messages."""
        low, high = self.spacing_range_m
        return f"{low:g} m" if low == high else f"{low:g} to {high:g} m"

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raises `ValueError` or `TypeError` with what is wrong."""
        stored = dict(json.loads(text))
        if (version := stored.pop("format_version", None)) != FORMAT_VERSION:
            raise ValueError(
                f"it has format version {version}; this pgcc reads version {FORMAT_VERSION}"
            )
        frozen: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        return cls(**frozen)
