"""Checks of the scores and reports."""

import csv
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from pgcc.errors import require
from pgcc.lab.reporting import paper, report
from pgcc.lab.scenarios.settings import Condition
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.models import runtime

_COMPARED = (
    "snr_db",
    "rt60_s",
    "frames",
    "rmse_ms",
    "mae_ms",
    "mae_deg",
    "missed_speech",
    "warned",
    "false_answers",
)


def estimator_names(networks: Iterable[TrainedNetwork], contexts: Iterable[str]) -> list[str]:
    """Under which these must be scored, or be named as left out."""
    names = []
    for network in networks:
        is_ours = runtime.load(network.files[0]).card.kind != "matrix"
        names += [f"{network.name}-{each}" for each in contexts] if is_ours else [network.name]
    return names


def scores(rows: list[dict[str, Any]], expected: list[tuple[Condition, list[str]]]) -> None:
    """Every condition is there once with each of its estimators, and its figures can be true."""
    keys = [
        tuple(row[name] for name in ("scenario", "spacing_m", "rt60_s", "snr_db", "estimator"))
        for row in rows
    ]
    require(len(set(keys)) == len(keys), "a row is there twice")
    for condition, names in expected:
        for name in names:
            key = (condition.name, condition.spacing_m, condition.rt60_s, condition.snr_db, name)
            require(key in keys, f"no row for scenario, spacing, RT60, SNR and estimator {key}")
    for key, row in zip(keys, rows, strict=True):
        numbers = [value for value in row.values() if isinstance(value, float)]
        require(
            np.isfinite(numbers).all() and row["frames"] > 0,
            f"the row {key} is empty or not finite",
        )
        if "mae_deg" not in row:
            require(
                0 <= row["mae_ms"] <= row["rmse_ms"] * 1.0001,
                f"the row {key} has an MAE outside 0 to its RMSE",
            )


def results_csv(path: Path, rows: list[dict[str, Any]]) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        table = list(reader := csv.DictReader(file))
    require(reader.fieldnames == report.COLUMNS, f"its columns are {reader.fieldnames}")
    require(len(table) == len(rows), f"it has {len(table)} rows for {len(rows)} scores")
    for line, (printed, row) in enumerate(zip(table, rows, strict=True), 2):
        for name in (name for name in _COMPARED if row.get(name) is not None):
            require(
                math.isclose(float(printed[name] or "nan"), row[name], rel_tol=1e-5),
                f"line {line}: {name} is not the score {row[name]:g}",
            )


def document(path: Path, ending: str, scenarios: set[str]) -> None:
    text = path.read_text(encoding="utf-8")
    require(text.rstrip().endswith(ending), "it is cut off")
    for scenario in scenarios & paper.TITLES.keys():
        require(paper.TITLES[scenario] in text, f"it lacks {paper.TITLES[scenario]}")


def summary(found: dict[str, Any], headline: dict[str, dict[str, float]]) -> None:
    for measure in ("rmse_ms", "ratio"):
        values = headline[measure]
        for name, value in found[measure].items():
            require(
                value == values.get(name),
                f"{measure}.{name} is {value}, but the scores give {values.get(name)}",
            )


def limit(
    headline: dict[str, dict[str, float]], measure: str, name: str, low: float, high: float
) -> None:
    value = headline[measure].get(name)
    require(
        value is not None and low <= value <= high,
        f"{measure}.{name} is {value}, outside its limits of {low:g} to {high:g}",
    )
