"""One answer a frame."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from pgcc._types import Array
from pgcc.geometry.pair import Pair
from pgcc.tracking.posterior import consensus

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_AGREEMENT_DEG = 6


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Series:
    """One value a frame in each array."""

    ANSWER: ClassVar[str]  # the one of `columns` that is plotted

    time_s: Array  # the frame's centre
    active: Array
    warnings: tuple[str, ...] = ()  # of a stream, all so far

    def __len__(self) -> int:
        return len(self.time_s)

    def __repr__(self) -> str:
        facts = [f"{len(self)} frames", f"{self.active.sum()} active"]
        if self.active.any():
            facts.append(f"{self.ANSWER}={self.summary()[self.ANSWER]:.4g}")
        if count := len(self.warnings):
            facts.append(f"{count} warning{'s' * (count > 1)}")
        return f"<{type(self).__name__}: {', '.join(facts)}>"

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The parts that a stream returned, end to end."""
        arrays = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in parts[0]._arrays()
        }
        warnings = dict.fromkeys(message for part in parts for message in part.warnings)
        return replace(parts[0], warnings=tuple(warnings), **arrays)

    def gated(self) -> Self:
        """The same with NaN for the answers of inactive frames."""
        answers: dict[str, Any] = {
            name: np.where(self.active, values, np.nan)
            for name, values in self._arrays().items()
            if name != "time_s" and values.dtype != bool
        }
        return replace(self, **answers)

    def _arrays(self) -> dict[str, Array]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def columns(self) -> dict[str, Array]:
        """The table that the command prints."""
        raise NotImplementedError

    def to_pandas(self) -> "DataFrame":
        """`columns` as a table. It needs pandas, which pgcc does not install."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError(
                "to_pandas() needs pandas: pip install pandas, or use columns()"
            ) from error
        return pandas.DataFrame(self.columns())

    def plot(
        self, path: str | os.PathLike[str] | None = None, *, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the answers over time on ``ax`` or on a new figure, and save that to any ``path``.

        With neither argument the figure is pyplot's, for a notebook or ``pyplot.show()``.
        """
        from pgcc.output.plot import plot_series  # late: it imports this module

        return plot_series(self, path, ax)

    def summary_rows(self) -> list[dict[str, float]]:
        """The summary that the command prints."""
        return [self.summary()]

    def summary_names(self) -> list[str]:
        return list(self.summary())

    def summary(self) -> dict[str, float]:
        """One answer for the recording, by the names of `columns`; NaN if no frame is active.

        It is the answer that most active frames support. The spread is a typical such frame's.
        """
        answers = {
            name: values[self.active]
            for name, values in self.columns().items()
            if name not in ("time_s", "active")
        }
        summary, agreeing = dict.fromkeys(answers, np.nan), np.zeros(0, bool)
        if self.active.any():
            frame, agreeing = self._consensus()
            for name, values in answers.items():
                typical = name.startswith(("std", "elevation"))
                summary[name] = _median(values[agreeing]) if typical else float(values[frame])
        return summary | {
            "frames": len(self),
            "active_frames": int(self.active.sum()),
            "agreeing_frames": int(agreeing.sum()),
        }

    def _consensus(self) -> tuple[int, Array]:
        """`consensus` among the active frames."""
        raise NotImplementedError


def _median(values: Array) -> float:
    """NaN if most of the values are."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if 2 * len(known) >= len(values) else np.nan


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Track(Series):
    """A pair's delays. Positive means that the first channel hears the sound later."""

    ANSWER = "tdoa_ms"

    tdoa_s: Array
    angle_deg: Array
    std_s: Array
    past_limit: Array  # whether the delay is longer than the geometry allows, so has no angle
    pair: Pair

    def gated(self) -> Self:
        gated = super().gated()
        return replace(gated, angle_deg=np.where(self.past_limit, np.nan, gated.angle_deg))

    def columns(self) -> dict[str, Array]:
        return {
            "time_s": self.time_s,
            "tdoa_ms": self.tdoa_s * 1e3,
            "angle_deg": self.angle_deg,
            "std_ms": self.std_s * 1e3,
            "active": self.active,
        }

    def _consensus(self) -> tuple[int, Array]:
        lags, spreads = np.stack([self.tdoa_s, self.std_s])[:, self.active] * self.pair.sample_rate
        return consensus(lags, spreads, min(0.5, self.pair.max_lag / 6))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Bearings(Series):
    """An array's directions. Azimuths run counter-clockwise from +x.

    ``elevation_deg`` is above the xy plane, and NaN where the array cannot tell.

    Microphones in a line, or on a board that is not level, cannot tell their two sides apart.
    ``mirror_deg`` is then the azimuth that fits as well, and otherwise NaN. If the same side is
    always reported, ``half_plane_deg`` is its range.
    """

    ANSWER = "azimuth_deg"

    azimuth_deg: Array
    elevation_deg: Array
    std_deg: Array  # of the azimuth
    mirror_deg: Array
    has_mirror: bool = False
    half_plane_deg: tuple[float, float] | None = None

    def columns(self) -> dict[str, Array]:
        return {
            "time_s": self.time_s,
            "azimuth_deg": self.azimuth_deg,
            "std_deg": self.std_deg,
            "active": self.active,
            **({"mirror_deg": self.mirror_deg} if self.has_mirror else {}),
            "elevation_deg": self.elevation_deg,
        }

    def _consensus(self) -> tuple[int, Array]:
        azimuths, spreads = self.azimuth_deg[self.active], self.std_deg[self.active]
        return consensus(azimuths, spreads, _AGREEMENT_DEG, circular=True)
