"""The report's tables, as cells of plain text."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pgcc.lab.reporting import paper
from pgcc.lab.reporting.scores import AXES, averaged, groups, main_measure

CONTEXTS = {
    "frame": "one frame",
    "causal": "this and earlier frames",
    "offline": "whole recording",
    "excerpt": "one excerpt",
}
Measures = dict[str, tuple[str, str]]  # each column's heading and number format
_MEASURES: Measures = {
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
    "missed_speech": ("missed speech", ".1%"),
    "warned": ("false warnings", ".1%"),
    "active_rmse_ms": ("active RMSE (ms)", ".4f"),
    "active_mae_deg": ("active error (deg)", ".2f"),
    "active_within_5_deg": ("active within 5 deg", ".1%"),
    "within_two_std": ("within 2 std", ".1%"),
}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def _cell(value: float, layout: str) -> str:
    return "" if np.isnan(value) else format(value, layout)


def estimator_table(
    title: str, figures: pd.DataFrame, contexts: "pd.Series[str]", measures: Measures
) -> Table:
    """A line for each estimator in the index of ``figures``. Empty columns are left out."""
    shown = [key for key in measures if key in figures and figures[key].notna().any()]
    lines = [
        [str(name), CONTEXTS[contexts[str(name)]], *(_cell(row[k], measures[k][1]) for k in shown)]
        for name, row in figures.iterrows()
    ]
    return Table(title, ["estimator", "context", *(measures[key][0] for key in shown)], lines)


def _seed_std(rows: pd.DataFrame) -> float:
    """Of the mean RMSE over these conditions."""
    return float(pd.DataFrame(rows["rmse_by_seed_ms"].dropna().tolist(), dtype=float).mean().std())


def by_estimator(title: str, rows: pd.DataFrame) -> Table:
    """Each figure is the mean over the conditions."""
    estimators = rows.groupby("estimator", sort=False)
    means, contexts = estimators.mean(numeric_only=True), estimators["context"].first()
    for ratio, measure in (("ratio", "rmse_ms"), ("mae_ratio", "mae_ms")):
        means[ratio] = means[measure] / (means[measure].get(paper.BASELINE) or np.nan)
    means["seed_std"] = [_seed_std(own) for _, own in estimators]
    means["within_10_cm"] = means["within_10_cm"].where(contexts == "excerpt")
    return estimator_table(title, means, contexts, _MEASURES)


def by_condition(title: str, rows: pd.DataFrame, axis: str) -> Table:
    """A line for each value of ``axis`` and a column an estimator, with the paper's beside it.

    The last lines show what default settings give, over all of the conditions.
    """
    measure, columns = main_measure(rows), {}
    heading, layout = _MEASURES[measure]
    footers = ["missed_speech", "warned", f"active_{measure}"]
    values = rows[axis].unique()

    def errors(own: pd.DataFrame, key: str) -> list[str]:
        return [_cell(mean, layout) for mean in own.groupby(axis)[key].mean().reindex(values)]

    estimators = dict(groups(rows, "estimator"))
    in_paper = [name for name, own in estimators.items() if own["paper_rmse_ms"].notna().any()]
    for name in dict.fromkeys([*in_paper, *estimators]):
        own = estimators[name]
        columns[name] = errors(own, measure)
        columns[name] += [_cell(own[key].mean(), _MEASURES[key][1]) for key in footers]
        if name in in_paper:
            columns[f"{name} (paper)"] = errors(own, "paper_rmse_ms") + [""] * len(footers)
    labels = [*(f"{value:g}" for value in values), *(_MEASURES[key][0] for key in footers)]
    lines = [list(line) for line in zip(labels, *columns.values(), strict=True)]
    return Table(f"{title}; {heading}", [AXES[axis], *columns], lines)


def scenario_tables(table: pd.DataFrame) -> list[Table]:
    headline = averaged(table)
    found = [] if headline.empty else [by_estimator("Mean over Tables 1 to 3", headline)]
    for scenario, rows in groups(table, "scenario"):
        varied = [axis for axis in AXES if rows[axis].nunique() > 1]
        fixed = [
            f"{AXES[axis]} {rows[axis].iloc[0]:g}" for axis in AXES if rows[axis].nunique() == 1
        ]
        title = ", ".join([paper.TITLES.get(scenario, scenario), *fixed])
        if scenario not in paper.AVERAGED or not varied:
            found.append(by_estimator(title, rows))
        found += [by_condition(title, rows, axis) for axis in varied]
    return found
