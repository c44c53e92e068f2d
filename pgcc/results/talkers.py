"""An answer for each frame and talker."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pgcc._types import Array
from pgcc.results.series import Bearings, Series


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Talkers(Bearings):
    """A row for each frame and each talker who is heard in it, in order of time.

    Talkers are numbered from 0 as they are first heard. Without the gate, a frame with no talker
    has a row too: an inactive one, with the best guess and the number -1.
    """

    talker: Array
    frame_s: float

    def __repr__(self) -> str:
        talkers, count = len(np.unique(self.talker[self.active])), len(self.warnings)
        warnings = f", {count} warning{'s' * (count > 1)}" if count else ""
        return f"<Talkers: {talkers} heard, in {len(self)} rows{warnings}>"

    def gated(self) -> Self:
        """The same without its inactive rows."""
        return self.rows(self.active)

    def rows(self, chosen: Array) -> Self:
        """Those that this mask picks."""
        arrays: dict[str, Any] = {name: each[chosen] for name, each in self._arrays().items()}
        return replace(self, **arrays)

    def by_talker(self) -> dict[int, Self]:
        numbers = np.unique(self.talker[self.active]).tolist()
        return {number: self.rows(self.talker == number) for number in numbers}

    def columns(self) -> dict[str, Array]:
        columns = super().columns()
        del columns["active"]
        return {"time_s": self.time_s, "talker": self.talker} | columns

    def turns(self) -> list[tuple[float, float, int]]:
        """The start and end in seconds, and the talker, of each unbroken run of frames."""
        turns = []
        for number, own in self.by_talker().items():
            breaks = np.flatnonzero(np.diff(own.time_s) > 1.5 * self.frame_s)
            starts_s = own.time_s[np.append(0, breaks + 1)] - self.frame_s / 2
            ends_s = own.time_s[np.append(breaks, -1)] + self.frame_s / 2
            turns += [
                (*each, number) for each in zip(starts_s.tolist(), ends_s.tolist(), strict=True)
            ]
        return sorted(turns)

    def summary_names(self) -> list[str]:
        return [*list(self.columns())[1:], "speaking_s", "first_s", "last_s"]

    def summary_rows(self) -> list[dict[str, float]]:
        return self.summary()

    def summary(self) -> list[dict[str, float]]:  # type: ignore[override]
        """For each talker, the direction that most of their frames support, and when and how long
        they spoke."""
        rows = []
        for number, own in self.by_talker().items():
            facts = Series.summary(own) | {
                "talker": number,
                "speaking_s": len(own) * self.frame_s,
                "first_s": float(own.time_s[0]) - self.frame_s / 2,
                "last_s": float(own.time_s[-1]) + self.frame_s / 2,
            }
            rows.append({name: facts[name] for name in self.summary_names()})
        return rows
