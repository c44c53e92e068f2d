"""The scores of labelled folders, as tables and summary figures."""

from typing import Any

import pandas as pd

from pgcc.lab.reporting.scores import groups
from pgcc.lab.reporting.tables import Measures, Table, estimator_table

ALL_FILES = "(all)"
MEASURES: Measures = {
    "error_deg": ("error (deg)", ".1f"),
    "elevation_error_deg": ("elevation error (deg)", ".1f"),
    "within_10_deg": ("answers within 10 deg", ".1%"),
    "missed": ("missed frames", ".1%"),
    "false": ("false answers", ".1%"),
    "summary_error_deg": ("summary error (deg)", ".1f"),
    "summary_within_10_deg": ("summaries within 10 deg", ".0%"),
    "warned": ("files with a warning", ".0%"),
}
_COUNTS = ["frames", "active_frames", "seeds"]
_INTERVALS = (  # noqa: SIM905
    "error_low_deg error_high_deg missed_low missed_high false_low false_high "
    "warned_low warned_high"
).split()
COLUMNS = ["recordings", "file", "estimator", "context", *MEASURES, *_COUNTS, *_INTERVALS]
_SUMMED_UP = ["error_deg", "missed", "false", "warned"]
GUIDE = (
    "Real recordings are scored with default settings, as by pgcc-phat score. An answer further "
    "than 30 degrees from every talker is false, and the error is the mean over the others. Missed "
    "frames are labelled ones with no such answer, pauses included where a label covers them. "
    "SRP-PHAT and NormMUSIC have no gate: a pause that is a miss for ours is a hit or a false "
    "answer for them. They get the same audio and context, and are scored on every fourth frame "
    "(at most 100 of a file)."
)


def recording_table(folders: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """A row for each folder, file and estimator, from what `evaluation.folders.score` returned."""
    rows = [
        row | {"recordings": name, "file": row["file"] or ALL_FILES}
        for name, scores in folders.items()
        for row in scores["rows"]
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype(
        dict.fromkeys([*MEASURES, *_INTERVALS], float)
    )


def _totals(folder: pd.DataFrame) -> pd.DataFrame:
    return folder[folder["file"] == ALL_FILES].set_index("estimator")


def summary(table: pd.DataFrame) -> dict[str, dict[str, dict[str, float]]]:
    """By folder, estimator and figure."""
    return {
        name: {
            str(estimator): {str(key): round(value, 4) for key, value in row.dropna().items()}
            for estimator, row in _totals(folder)[_SUMMED_UP].iterrows()
        }
        for name, folder in groups(table, "recordings")
    }


def folder_tables(table: pd.DataFrame) -> list[Table]:
    return [
        estimator_table(
            f"Real recordings: {name}, {folder['file'].nunique() - 1} files",
            _totals(folder),
            MEASURES,
        )
        for name, folder in groups(table, "recordings")
    ]
