"""What an exported model says of itself."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

FORMAT_VERSION = 1
FEATURE_VERSION = 1  # of `pgcc.features`: a model works only with the features that it learned on
METADATA_KEY = "pgcc"  # where the card lies in an ONNX file


@dataclass(frozen=True, kw_only=True)
class ModelCard:
    """A model of the kind ``evidence`` reads `pgcc.features.cells` and scores every lag. One of
    the kind ``matrix`` reads the paper's feature matrix and gives a delay."""

    kind: Literal["evidence", "matrix"]
    sample_rate: int
    frame_length: int
    spacing_range_m: tuple[float, float]
    corpus: str
    speakers: tuple[str, ...]  # heard in training or validation
    betas: tuple[float, ...] = ()  # the matrix's rows
    lags: tuple[int, ...] = ()  # and its columns
    scaled: bool = False
    training: dict[str, Any] = field(default_factory=dict)  # the settings that it trained with
    feature_version: int = FEATURE_VERSION

    def __post_init__(self) -> None:
        low_m, high_m = self.spacing_range_m
        sizes = (self.sample_rate, self.frame_length)
        if self.kind not in ("evidence", "matrix"):
            raise ValueError(f"the kind {self.kind!r} is unknown")
        if not all(isinstance(size, int) and size > 0 for size in sizes):
            raise ValueError(f"sample_rate and frame_length are {sizes}")
        if not 0 < low_m <= high_m:
            raise ValueError(f"spacing_range_m is {self.spacing_range_m}")
        if self.kind == "matrix" and not (self.betas and self.lags):
            raise ValueError("betas and lags are missing")
        if self.feature_version != FEATURE_VERSION:
            raise ValueError(
                f"it has feature version {self.feature_version}; "
                f"this pgcc computes version {FEATURE_VERSION}"
            )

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
