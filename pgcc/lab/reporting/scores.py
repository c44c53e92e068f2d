"""The evaluation's rows as a table, and the figures that sum them up."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pgcc.lab.reporting import paper
from pgcc.lab.reporting.comparable import Block, blocks, complete_mean

AXES = {"spacing_m": "spacing (m)", "rt60_s": "RT60 (s)", "snr_db": "SNR (dB)"}
FIGURES = (  # noqa: SIM905
    "frames rmse_ms rmse_low_ms rmse_high_ms paper_rmse_ms mae_ms within_one_sample within_10_cm "
    "lean_ms speech_active within_two_std latency_median_ms latency_p90_ms mae_deg "
    "active_within_5_deg seeds rmse_seed_std_ms"
).split()
DEFAULT_FIGURES = ["missed_speech", "warned", "active_rmse_ms", "active_mae_deg"]
TALKER_FIGURES = (  # noqa: SIM905
    "false_answers missed_plus_false elevation_mae_deg diarisation_error talker_ids "
    "false_answers_low false_answers_high"
).split()
INTERVALS = (  # noqa: SIM905
    "mae_low_deg mae_high_deg missed_speech_low missed_speech_high warned_low warned_high"
).split()


def score_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """A row for each condition and estimator, with the paper's figure where it has one."""

    def published(row: dict[str, Any]) -> float | None:
        signal = (row["spacing_m"], row["sample_rate"], row["frame_ms"])
        key = (row["scenario"], row["estimator"], row["snr_db"], row["rt60_s"])
        return paper.RMSE_MS.get(key) if signal == paper.SIGNAL else None

    numbers = [*AXES, "frame_ms", *FIGURES, *DEFAULT_FIGURES, *INTERVALS, *TALKER_FIGURES]
    table = pd.DataFrame(
        [row | {"paper_rmse_ms": published(row)} for row in rows],
        columns=["scenario", "estimator", "context", *numbers, "rmse_by_seed_ms", "points"],
    )
    return table.astype(dict.fromkeys(numbers, float) | {"frames": int, "seeds": int})


def groups(table: pd.DataFrame, column: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows under each name in this column, in the order of the table."""
    return ((str(name), rows) for name, rows in table.groupby(column, sort=False))


def scenario_blocks(table: pd.DataFrame) -> Iterator[tuple[str, Block]]:
    return ((name, block) for name, rows in groups(table, "scenario") for block in blocks(rows))


def headline_blocks(table: pd.DataFrame) -> list[Block]:
    """Of Tables 1 to 3 together."""
    return blocks(table[table["scenario"].isin(paper.AVERAGED)])


def main_measure(scenario: pd.DataFrame) -> str:
    return "rmse_ms" if scenario["rmse_ms"].notna().any() else "mae_deg"


def _by_estimator(values: "pd.Series[float]") -> dict[str, float]:
    return {str(name): round(value, 4) for name, value in values.dropna().items()}


def headline(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    """The means over Tables 1 to 3, of each estimator that was scored in all of their conditions.

    ``ratio`` is of its RMSE to that of the paper's GCC-PHAT on frames as long.
    """
    found: dict[str, dict[str, float]] = {
        "rmse_ms": {},
        "ratio": {},
        "missed_speech": {},
        "warned": {},
    }
    for means in (block.means() for block in headline_blocks(table) if not block.only):
        for measure, values in found.items():
            values |= _by_estimator(means[measure])
    return found


def table_4(table: pd.DataFrame) -> dict[str, dict[str, float | None]]:
    found = blocks(table[table["scenario"] == paper.TABLE_4])
    return {
        name: {"rmse_ms": rmse_ms, "paper_rmse_ms": _by_estimator(means["paper_rmse_ms"]).get(name)}
        for means in (block.means() for block in found if not block.only)
        for name, rmse_ms in _by_estimator(means["rmse_ms"]).items()
    }


def _named(scenario: str, block: Block) -> str:
    return f"{scenario} {block.only}".rstrip()


def default_settings(table: pd.DataFrame) -> dict[str, dict[str, dict[str, float]]]:
    """By scenario, figure and estimator: what a user gets, as the mean over the conditions."""
    found: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for scenario, block in scenario_blocks(table):
        for figure, means in block.means()[DEFAULT_FIGURES + TALKER_FIGURES[:-2]].items():
            found[_named(scenario, block)][str(figure)] |= _by_estimator(means)
    return found


@dataclass(frozen=True)
class Curves:
    """A scenario's error along one axis, averaged over its other axes."""

    scenario: str  # followed by the conditions that the curves are limited to, if any
    title: str
    axis: str
    measure: str
    baseline: str | None
    lines: dict[str, dict[float, float]]  # by estimator
    published: dict[str, dict[float, float]]


def _lines(scenario: pd.DataFrame, axis: str, measure: str) -> dict[str, dict[float, float]]:
    means = {
        name: rows.groupby(axis)[measure].agg(complete_mean).dropna()
        for name, rows in groups(scenario, "estimator")
    }
    return {
        name: dict(zip(line.index, line, strict=True)) for name, line in means.items() if len(line)
    }


def curves(table: pd.DataFrame) -> list[Curves]:
    return [
        Curves(
            scenario=_named(name, block),
            title=f"{paper.TITLES.get(name, name)}\n{block.frames}, {block.only}".removesuffix(
                ", "
            ),
            axis=axis,
            measure=measure,
            baseline=block.baseline,
            lines=_lines(block.rows, axis, measure),
            published=_lines(block.rows, axis, "paper_rmse_ms"),
        )
        for name, block in scenario_blocks(table)
        for measure in [main_measure(block.rows)]
        for axis in ("snr_db", "rt60_s")
        if block.rows[axis].nunique() > 1
    ]
