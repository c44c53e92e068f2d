"""An adapted network before and after, on what its training left out."""

from typing import Any

import pandas as pd

from pgcc.lab.reporting import recordings
from pgcc.lab.reporting.tables import MEASURES, Table, estimator_table

GUIDE = (
    "Adaptation is judged on files that it never trained on. Where these are impulse responses or "
    "noise, the test speakers are played through or into them."
)
_SHOWN = (
    *("rmse_ms", "mae_ms", "within_one_sample", "mae_deg", "active_within_5_deg"),
    *("missed_speech", "active_rmse_ms", "active_mae_deg", "warned"),
)
_MEASURES = {
    "played": {key: MEASURES[key] for key in _SHOWN}
    | {"noise_active": ("frames of noise alone that are active", ".1%")},
    "recorded": recordings.MEASURES,
}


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
                key: round(row[key], 4)
                for key in _MEASURES[held_out["kind"]]
                if row.get(key) is not None
            }
            for row in held_out["rows"]
            if row["context"] == "offline"
        }
        for name, held_out in adaptation.items()
    }
