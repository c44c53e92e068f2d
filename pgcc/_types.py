"""Types that all layers share."""

from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]  # docstrings give the shapes
Context: TypeAlias = Literal["frame", "causal", "offline"]  # what a frame's answer may draw on
