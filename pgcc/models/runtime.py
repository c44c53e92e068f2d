"""Loading and running a model."""

import os
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.models.card import METADATA_KEY, ModelCard

SHIPPED = Path(__file__).parent.with_name("weights.onnx")
SHIPPED_DETECTOR = SHIPPED.parent / "speech/detector.onnx"
SHIPPED_TALKERS = SHIPPED.parent / "multitalker/network.onnx"
_SHIPPED_NAMES = {
    SHIPPED_TALKERS.resolve(): "the shipped talker network",
    SHIPPED.resolve(): "the shipped network",
    SHIPPED_DETECTOR.resolve(): "the shipped speech detector",
}


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    card: ModelCard
    session: Any

    @cached_property
    def inputs(self) -> frozenset[str]:
        return frozenset(each.name for each in self.session.get_inputs())

    def run(self, inputs: dict[str, Array]) -> list[Array]:
        return list(self.session.run(None, inputs))


def load(path: Path) -> Model:
    stamp = path.stat()
    return _load(path.resolve(), stamp.st_mtime_ns, stamp.st_size)


def session(content: bytes) -> Any:
    """Of a graph as bytes, which cannot pull in other files."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the host program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the same numbers on any machine, and no spinning threads
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


@lru_cache(maxsize=8)
def _load(path: Path, _modified: int, _size: int) -> Model:
    content = path.read_bytes()
    try:
        graph = session(content)
        text = graph.get_modelmeta().custom_metadata_map[METADATA_KEY]
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{path} is not a model that the pgcc pipeline exported") from error
    try:
        card = ModelCard.from_json(text)
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} has a card that cannot be used: {error}") from None
    return Model(_SHIPPED_NAMES.get(path, path.name), card, graph)
