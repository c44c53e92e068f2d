"""The evaluation's rows as a table, and the figures that sum them up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pgcc.lab.reporting import paper

AXES = {"spacing_m": "spacing (m)", "rt60_s": "RT60 (s)", "snr_db": "SNR (dB)"}
FIGURES = (  # noqa: SIM905
    "frames rmse_ms rmse_low_ms rmse_high_ms paper_rmse_ms mae_ms within_one_sample within_10_cm "
    "lean_ms speech_active within_two_std latency_median_ms latency_p90_ms mae_deg "
    "active_within_5_deg seeds rmse_seed_std_ms"
).split()
DEFAULT_FIGURES = ["missed_speech", "warned", "active_rmse_ms", "active_mae_deg"]


def score_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """A row for each condition and estimator, with the paper's figure where it has one."""

    def published(row: dict[str, Any]) -> float | None:
        key = (row["scenario"], row["estimator"], row["snr_db"], row["rt60_s"])
        return paper.RMSE_MS.get(key) if row["spacing_m"] == paper.SPACING_M else None

    numbers = [*AXES, *FIGURES, *DEFAULT_FIGURES]
    table = pd.DataFrame(
        [row | {"paper_rmse_ms": published(row)} for row in rows],
        columns=["scenario", "estimator", "context", *numbers, "rmse_by_seed_ms", "points"],
    )
    return table.astype(dict.fromkeys(numbers, float) | {"frames": int, "seeds": int})


def groups(table: pd.DataFrame, column: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows under each name in this column, in the order of the table."""
    return ((str(name), rows) for name, rows in table.groupby(column, sort=False))


def main_measure(scenario: pd.DataFrame) -> str:
    return "rmse_ms" if scenario["rmse_ms"].notna().any() else "mae_deg"


def averaged(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of Tables 1 to 3, of each estimator that was scored in all of their conditions."""
    rows = table[table["scenario"].isin(paper.AVERAGED)]
    conditions = (rows["estimator"] == paper.BASELINE).sum()
    return rows[rows.groupby("estimator")["estimator"].transform("size") == conditions]


def headline(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Each estimator's means over Tables 1 to 3, and its RMSE's ratio to the paper's GCC-PHAT."""
    measures = ["rmse_ms", "missed_speech", "warned"]
    means = averaged(table).groupby("estimator", sort=False)[measures].mean()
    means.insert(1, "ratio", means["rmse_ms"] / means["rmse_ms"].get(paper.BASELINE, 1))
    return {
        measure: {str(name): round(value, 4) for name, value in means[measure].dropna().items()}
        for measure in means.columns
    }


def default_settings(table: pd.DataFrame) -> dict[str, dict[str, dict[str, float]]]:
    """By scenario, figure and estimator: what a user gets, as the mean over the conditions."""
    return {
        scenario: {
            figure: {str(name): float(value) for name, value in means.dropna().items()}
            for figure in DEFAULT_FIGURES
            for means in [rows.groupby("estimator", sort=False)[figure].mean()]
        }
        for scenario, rows in groups(table, "scenario")
    }


@dataclass(frozen=True)
class Curves:
    """A scenario's error along one axis, averaged over its other axes."""

    scenario: str
    axis: str
    measure: str
    lines: dict[str, dict[float, float]]  # by estimator
    published: dict[str, dict[float, float]]


def _lines(scenario: pd.DataFrame, axis: str, measure: str) -> dict[str, dict[float, float]]:
    means = {
        name: rows.groupby(axis)[measure].mean()
        for name, rows in groups(scenario.dropna(subset=measure), "estimator")
    }
    return {name: dict(zip(line.index, line, strict=True)) for name, line in means.items()}


def curves(table: pd.DataFrame) -> list[Curves]:
    return [
        Curves(
            name, axis, measure, _lines(rows, axis, measure), _lines(rows, axis, "paper_rmse_ms")
        )
        for name, rows in groups(table, "scenario")
        for measure in [main_measure(rows)]
        for axis in ("snr_db", "rt60_s")
        if rows[axis].nunique() > 1
    ]
