"""An adapted network before and after, on what its training left out."""

from typing import Any

import pandas as pd

from pgcc.lab.reporting import recordings
from pgcc.lab.reporting.tables import MEASURES, Measures, Table, estimator_table

GUIDE = (
    "Adaptation is judged on files that it never trained on. Where these are impulse responses or "
    "noise, the test speakers are played through or into them."
)


def _with_interval(measures: Measures, key: str, ends: str) -> Measures:
    """``ends`` names the interval's columns, with a place for low and high."""
    layout = measures[key][1]
    low, high = (ends.format(end) for end in ("low", "high"))
    return {key: measures[key], low: ("95 % interval from", layout), high: ("to", layout)}


_SHOWN = ("mae_ms", "within_one_sample", "active_within_5_deg", "missed_speech")
_MEASURES = {
    "played": _with_interval(MEASURES, "rmse_ms", "rmse_{}_ms")
    | _with_interval(MEASURES, "mae_deg", "mae_{}_deg")
    | {key: MEASURES[key] for key in _SHOWN}
    | {"warned": ("warned", ".1%")}  # not always falsely: a device may be larger than stated
    | {"noise_active": ("noise alone taken for a talker", ".1%")},
    "recorded": _with_interval(recordings.MEASURES, "error_deg", "error_{}_deg")
    | recordings.MEASURES,
}
_SUMMED_UP = ("rmse_ms", "mae_deg", "error_deg", "missed_speech", "missed", "false", "noise_active")


def tables(adaptation: dict[str, Any] | None) -> list[Table]:
    """``adaptation`` is what `pgcc.lab.adaptation.scoring.before_and_after` returned."""
    found = []
    for name, held_out in (adaptation or {}).items():
        rows = pd.DataFrame(held_out["rows"]).set_index("weights")
        title = f"Adaptation, on held-out {name}: {held_out['about']}"
        found.append(estimator_table(title, rows, _MEASURES[held_out["kind"]]))
    return found


def summary(adaptation: dict[str, Any]) -> dict[str, dict[str, dict[str, float]]]:
    """By held-out set, before or after, and figure: those of the default method."""
    return {
        name: {
            row["weights"]: {
                key: round(row[key], 4) for key in _SUMMED_UP if row.get(key) is not None
            }
            for row in held_out["rows"]
            if row["context"] == "offline"
        }
        for name, held_out in adaptation.items()
    }
