"""What estimation returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pgcc._types import Array
from pgcc.geometry.pair import Pair
from pgcc.tracking.posterior import consensus

_AGREEMENT_DEG = 6


@dataclass(frozen=True, eq=False, kw_only=True)
class Series:
    """One value a frame in each array."""

    time_s: Array  # the frame's centre
    active: Array
    warnings: tuple[str, ...] = ()  # of a stream, all so far

    def __len__(self) -> int:
        return len(self.time_s)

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
            if name not in ("time_s", "active")
        }
        return replace(self, **answers)

    def _arrays(self) -> dict[str, Array]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def columns(self) -> dict[str, Array]:
        """The table that the command prints."""
        raise NotImplementedError

    def summary(self) -> dict[str, float]:
        """One answer for the recording, by the names of `columns`; NaN if no frame is active.

        It is the answer that most active frames support. The spread is a typical such frame's.
        """
        answer, agreeing = self._consensus() if self.active.any() else ({}, np.zeros(0))
        blank = {name: np.nan for name in self.columns() if name not in ("time_s", "active")}
        counts = {
            "frames": len(self),
            "active_frames": int(self.active.sum()),
            "agreeing_frames": int(agreeing.sum()),
        }
        return blank | answer | counts

    def _consensus(self) -> tuple[dict[str, float], Array]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Track(Series):
    """A pair's delays. Positive means that the first channel hears the sound later."""

    tdoa_s: Array
    angle_deg: Array
    std_s: Array
    pair: Pair

    def columns(self) -> dict[str, Array]:
        delays = {
            "tdoa_ms": self.tdoa_s * 1e3,
            "angle_deg": self.angle_deg,
            "std_ms": self.std_s * 1e3,
        }
        return {"time_s": self.time_s, **delays, "active": self.active}

    def _consensus(self) -> tuple[dict[str, float], Array]:
        rate, spreads_s = self.pair.sample_rate, self.std_s[self.active]
        lag, near = consensus(
            self.tdoa_s[self.active] * rate, spreads_s * rate, min(0.5, self.pair.max_lag / 6)
        )
        angle_deg = float(self.pair.angle_deg(np.array(lag)))
        return {
            "tdoa_ms": lag / rate * 1e3,
            "angle_deg": angle_deg,
            "std_ms": float(np.median(spreads_s[near])) * 1e3,
        }, near


@dataclass(frozen=True, eq=False, kw_only=True)
class Bearings(Series):
    """An array's azimuths, counter-clockwise from +x.

    Microphones in a line cannot tell its two sides apart. ``half_plane_deg`` is then the range
    that is reported, and ``mirror_deg`` the direction that is just as likely.
    """

    azimuth_deg: Array
    std_deg: Array
    half_plane_deg: tuple[float, float] | None = None

    def _mirrored(self, azimuth_deg: Array) -> Array:
        return (
            (2 * self.half_plane_deg[0] - azimuth_deg) % 360
            if self.half_plane_deg
            else azimuth_deg * np.nan
        )

    @property
    def mirror_deg(self) -> Array:
        return self._mirrored(self.azimuth_deg)

    def columns(self) -> dict[str, Array]:
        table = {
            "time_s": self.time_s,
            "azimuth_deg": self.azimuth_deg,
            "std_deg": self.std_deg,
            "active": self.active,
        }
        return table | ({"mirror_deg": self.mirror_deg} if self.half_plane_deg else {})

    def _consensus(self) -> tuple[dict[str, float], Array]:
        spreads = self.std_deg[self.active]
        azimuth, near = consensus(
            self.azimuth_deg[self.active], spreads, _AGREEMENT_DEG, circular=True
        )
        answer = {"azimuth_deg": azimuth % 360, "std_deg": float(np.median(spreads[near]))}
        return answer | (
            {"mirror_deg": float(self._mirrored(np.array(azimuth)))} if self.half_plane_deg else {}
        ), near
