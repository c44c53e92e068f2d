"""Figures of two runs side by side, each judged by its 95 % intervals."""

import io
from dataclasses import dataclass

import pandas as pd

from pgcc.errors import InputError, require
from pgcc.lab.reporting.recordings import ALL_FILES
from pgcc.lab.reporting.scores import AXES

TABLES = ("results.csv", "recordings.csv")  # of the report, as `read_figures` takes them
WORSE, BETTER, SAME = "worse", "better", "same"
OTHER_TEST_SET, NEW, GONE = "other test set", "new", "gone"
KEY = ["place", "estimator", "condition", "figure"]


@dataclass(frozen=True)
class Figure:
    """In all of them, lower is better."""

    heading: str
    layout: str
    low: str  # the columns of its interval
    high: str
    # A smaller gap between two intervals is no change. Where all files score alike, an interval
    # has no width, and rounding would count.
    resolution: float


def _share(heading: str, name: str) -> Figure:
    return Figure(heading, ".1%", f"{name}_low", f"{name}_high", 0.005)


FIGURES = {
    "rmse_ms": Figure("RMSE (ms)", ".4f", "rmse_low_ms", "rmse_high_ms", 0.0005),
    "mae_deg": Figure("error (deg)", ".2f", "mae_low_deg", "mae_high_deg", 0.1),
    "error_deg": Figure("error (deg)", ".2f", "error_low_deg", "error_high_deg", 0.1),
    "missed_speech": _share("missed", "missed_speech"),
    "false_answers": _share("false answers", "false_answers"),
    "missed": _share("missed", "missed"),
    "false": _share("false answers", "false"),
    "warned": _share("warned", "warned"),
}


def _read(text: str, name: str, names: list[str]) -> pd.DataFrame:
    """``names`` are the columns of text: a scenario may be called "NA" or "1"."""
    try:
        table = pd.read_csv(
            io.StringIO(text),
            keep_default_na=False,
            na_values=[""],
            dtype=dict.fromkeys(names, str),
        )
    except ValueError as error:
        raise InputError(f"{name} is not a table that the pipeline wrote: {error}") from None
    complete = set(names) <= set(table) and table[names].notna().all(axis=None)
    require(complete, f"{name} is damaged, or from a version that did not record its test sets")
    return table


def _condition(row: "pd.Series[float]") -> str:
    return ", ".join(f"{AXES[axis]} {row[axis]:g}" for axis in AXES if pd.notna(row[axis]))


def read_figures(results_csv: str, recordings_csv: str) -> pd.DataFrame:
    """A row for each scenario or set of recordings, estimator, condition and figure."""
    simulated = _read(results_csv, TABLES[0], ["scenario", "estimator", "test_set"])
    real = _read(recordings_csv, TABLES[1], ["recordings", "file", "estimator", "test_set"])
    tables = [
        simulated.assign(
            place="scenario " + simulated["scenario"].str.removeprefix("'"),
            condition=[_condition(row) for _, row in simulated.iterrows()],
            test_set=simulated["test_set"] + simulated["frame_ms"].astype(float).astype(str),
        ),
        real[real["file"] == ALL_FILES].assign(
            place="recordings " + real["recordings"].str.removeprefix("'"), condition="all files"
        ),
    ]
    found = pd.concat(
        table[[*KEY[:3], "test_set"]].assign(
            figure=name, value=table[name], low=table[figure.low], high=table[figure.high]
        )
        for table in tables
        for name, figure in FIGURES.items()
        if name in table
    )
    return found.dropna(subset="value").astype(dict.fromkeys(["value", "low", "high"], float))


def judged(base: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """The rows of both, in the order of ``now``, with a ``verdict``. The base's end in _base."""
    order = pd.concat([now[KEY], base[KEY]]).drop_duplicates()
    both = order.merge(now, how="left").merge(base, how="left", on=KEY, suffixes=("", "_base"))
    resolution = both["figure"].map({name: each.resolution for name, each in FIGURES.items()})
    verdict = pd.Series(SAME, both.index).case_when(
        [
            (both["value_base"].isna(), NEW),
            (both["value"].isna(), GONE),
            (both["test_set"] != both["test_set_base"], OTHER_TEST_SET),
            (both["low"] - both["high_base"] > resolution, WORSE),
            (both["low_base"] - both["high"] > resolution, BETTER),
        ]
    )
    return both.assign(verdict=verdict)


def compared(changes: pd.DataFrame) -> pd.DataFrame:
    return changes[changes["verdict"].isin([WORSE, BETTER, SAME])]
