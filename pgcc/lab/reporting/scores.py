"""The evaluation's rows, and the figures that sum them up."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from pgcc.lab.reporting import paper

Row: TypeAlias = dict[str, Any]
AXES = {"spacing_m": "spacing (m)", "rt60_s": "RT60 (s)", "snr_db": "SNR (dB)"}


def grouped(rows: Iterable[Row], key: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return dict(groups)


def mean(rows: Iterable[Row], key: str) -> float | None:
    values = [row[key] for row in rows if row.get(key) is not None]
    return float(np.mean(values)) if values else None


def with_paper(rows: list[Row]) -> list[Row]:
    """The rows with the paper's figure, where it has one for that condition."""

    def published(row: Row) -> float | None:
        key = (row["scenario"], row["estimator"], row["snr_db"], row["rt60_s"])
        return paper.RMSE_MS.get(key) if row["spacing_m"] == 0.2 else None

    return [row | {"paper_rmse_ms": published(row)} for row in rows]


def averaged(rows: list[Row]) -> dict[str, list[Row]]:
    """The rows of Tables 1 to 3, of each estimator that was scored in all of their conditions."""
    found = grouped((row for row in rows if row["scenario"] in paper.AVERAGED), "estimator")
    return {name: each for name, each in found.items() if len(each) == len(found[paper.BASELINE])}


def headline(rows: list[Row]) -> dict[str, dict[str, float]]:
    """Each estimator's mean RMSE over Tables 1 to 3, and its ratio to the paper's GCC-PHAT."""
    rmse_ms = {name: mean(each, "rmse_ms") or 0 for name, each in averaged(rows).items()}
    ratio = {name: value / rmse_ms[paper.BASELINE] for name, value in rmse_ms.items()}
    return {
        key: {name: round(value, 4) for name, value in each.items()}
        for key, each in (("rmse_ms", rmse_ms), ("ratio", ratio))
    }


@dataclass(frozen=True)
class Curves:
    """A scenario's error along one axis, averaged over its other axes."""

    scenario: str
    axis: str
    measure: str
    lines: dict[str, dict[float, float]]  # by estimator
    published: dict[str, dict[float, float]]


def curves(rows: list[Row]) -> list[Curves]:
    def lines(members: list[Row], axis: str, measure: str) -> dict[str, dict[float, float]]:
        found = {
            name: {
                at: value
                for at, same in sorted(grouped(each, axis).items())
                if (value := mean(same, measure)) is not None
            }
            for name, each in grouped(members, "estimator").items()
        }
        return {name: line for name, line in found.items() if line}

    return [
        Curves(
            scenario,
            axis,
            measure,
            lines(members, axis, measure),
            lines(members, axis, "paper_rmse_ms"),
        )
        for scenario, members in grouped(rows, "scenario").items()
        for measure in ["rmse_ms" if "rmse_ms" in members[0] else "mae_deg"]
        for axis in ("snr_db", "rt60_s")
        if len(grouped(members, axis)) > 1
    ]
