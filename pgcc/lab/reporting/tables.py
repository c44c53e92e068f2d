"""The report's tables, as cells of plain text."""

from dataclasses import dataclass

import numpy as np

from pgcc.lab.reporting import paper
from pgcc.lab.reporting.scores import AXES, Row, averaged, grouped, mean

CONTEXTS = {
    "frame": "one frame",
    "causal": "this and earlier frames",
    "offline": "whole recording",
    "excerpt": "one excerpt",
}
_MEASURES = {
    "rmse_ms": ("RMSE (ms)", ".4f"),
    "ratio": ("RMSE / gcc-phat", ".3f"),
    "seed_std": ("SD over seeds (ms)", ".4f"),
    "paper_rmse_ms": ("paper's RMSE (ms)", ".4f"),
    "mae_ms": ("MAE (ms)", ".4f"),
    "mae_ratio": ("MAE / gcc-phat", ".3f"),
    "within_one_sample": ("within 1 sample", ".1%"),
    "within_10_cm": ("within 10 cm", ".1%"),
    "latency_median_ms": ("latency, median (ms)", ".0f"),
    "latency_p90_ms": ("latency, 90 % (ms)", ".0f"),
    "mae_deg": ("mean error (deg)", ".2f"),
    "active_within_5_deg": ("active within 5 deg", ".1%"),
    "speech_active": ("speech active", ".1%"),
    "within_two_std": ("within 2 std", ".1%"),
}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def _cell(value: float | None, layout: str) -> str:
    return "" if value is None else format(value, layout)


def by_estimator(title: str, estimators: dict[str, list[Row]]) -> Table:
    """A line an estimator, each figure the mean over the conditions."""

    def figures(rows: list[Row]) -> dict[str, float | None]:
        found = {key: mean(rows, key) for key in _MEASURES}
        for key, measure in (("ratio", "rmse_ms"), ("mae_ratio", "mae_ms")):
            baseline = mean(estimators.get(paper.BASELINE, []), measure)
            found[key] = baseline and (found[measure] or 0) / baseline
        if rows[0]["rmse_by_seed_ms"] and found["rmse_ms"]:
            found["seed_std"] = float(
                np.mean([row["rmse_by_seed_ms"] for row in rows], axis=0).std(ddof=1)
            )
        if rows[0]["context"] != "excerpt":
            found["within_10_cm"] = None
        return found

    lines = {name: figures(rows) for name, rows in estimators.items()}
    shown = [key for key in _MEASURES if any(line[key] is not None for line in lines.values())]
    return Table(
        title,
        ["estimator", "context", *(_MEASURES[key][0] for key in shown)],
        [
            [
                name,
                CONTEXTS[estimators[name][0]["context"]],
                *(_cell(line[key], _MEASURES[key][1]) for key in shown),
            ]
            for name, line in lines.items()
        ],
    )


def by_condition(title: str, rows: list[Row], axis: str) -> Table:
    """A line for each value of ``axis`` and a column an estimator, with the paper's beside it."""
    measure = "rmse_ms" if "rmse_ms" in rows[0] else "mae_deg"
    estimators = grouped(rows, "estimator")
    columns = [
        (name, key)
        for name, each in estimators.items()
        for key in (measure, "paper_rmse_ms")
        if mean(each, key) is not None
    ]
    columns.sort(key=lambda column: mean(estimators[column[0]], "paper_rmse_ms") is None)
    lines = [
        [
            f"{at:g}",
            *(
                _cell(mean(grouped(same, "estimator").get(name, []), key), _MEASURES[key][1])
                for name, key in columns
            ),
        ]
        for at, same in grouped(rows, axis).items()
    ]
    header = [AXES[axis], *(name if key == measure else f"{name} (paper)" for name, key in columns)]
    return Table(f"{title}; {_MEASURES[measure][0]}", header, lines)


def tables(rows: list[Row]) -> list[Table]:
    found = (
        [by_estimator("Mean over Tables 1 to 3", headline)] if (headline := averaged(rows)) else []
    )
    for scenario, members in grouped(rows, "scenario").items():
        varied = [axis for axis in AXES if len(grouped(members, axis)) > 1]
        fixed = [
            f"{AXES[axis]} {members[0][axis]:g}"
            for axis in AXES
            if axis not in varied and members[0][axis] is not None
        ]
        title = ", ".join([paper.TITLES.get(scenario, scenario), *fixed])
        if scenario not in paper.AVERAGED or not varied:
            found.append(by_estimator(title, grouped(members, "estimator")))
        found += [by_condition(title, members, axis) for axis in varied]
    return found
