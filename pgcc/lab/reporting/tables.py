"""The report's tables, as cells of plain text."""

from dataclasses import dataclass

import pandas as pd

from pgcc.lab.reporting import paper
from pgcc.lab.reporting.comparable import Block, complete_mean
from pgcc.lab.reporting.scores import AXES, groups, headline_blocks, main_measure, scenario_blocks

CONTEXTS = {
    "frame": "one frame",
    "causal": "this and earlier frames",
    "offline": "the whole recording",
    "excerpt": "one excerpt",
}
Measures = dict[str, tuple[str, str]]  # each column's heading and number format
MEASURES: Measures = {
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
    "false_answers": ("false answers", ".1%"),
    "missed_plus_false": ("missed + false", ".1%"),
    "elevation_mae_deg": ("elevation error (deg)", ".1f"),
    "diarisation_error": ("diarisation error", ".1%"),
    "talker_ids": ("ids", ".2f"),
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
    return "" if pd.isna(value) else format(value, layout)


def estimator_table(title: str, figures: pd.DataFrame, measures: Measures) -> Table:
    """A line for each row of ``figures``, under its index. Empty columns are left out."""
    shown = [key for key in measures if key in figures and figures[key].notna().any()]
    lines = [
        [str(name), CONTEXTS[row["context"]], *(_cell(row[key], measures[key][1]) for key in shown)]
        for name, row in figures.iterrows()
    ]
    header = [str(figures.index.name), "context", *(measures[key][0] for key in shown)]
    return Table(title, header, lines)


def _seed_std(rows: pd.DataFrame) -> float:
    """Of the mean RMSE over these conditions."""
    return float(pd.DataFrame(rows["rmse_by_seed_ms"].dropna().tolist(), dtype=float).mean().std())


def by_estimator(title: str, block: Block) -> Table:
    """Each figure is the mean over the conditions."""
    estimators, means = block.rows.groupby("estimator", sort=False), block.means()
    means["context"] = estimators["context"].first()
    means["seed_std"] = [_seed_std(own) for _, own in estimators]
    means["within_10_cm"] = means["within_10_cm"].where(means["context"] == "excerpt")
    return estimator_table(title, means, MEASURES)


def by_condition(title: str, rows: pd.DataFrame, axis: str) -> Table:
    """A line for each value of ``axis`` and a column an estimator, with the paper's beside it.

    The last lines show what default settings give, over all of the conditions.
    """
    measure, columns = main_measure(rows), {}
    heading, layout = MEASURES[measure]
    footers = ["missed_speech", "warned", f"active_{measure}"]
    values = rows[axis].unique()

    def errors(own: pd.DataFrame, key: str) -> list[str]:
        means = own.groupby(axis)[key].agg(complete_mean).reindex(values)
        return [_cell(mean, layout) for mean in means]

    estimators = dict(groups(rows, "estimator"))
    in_paper = [name for name, own in estimators.items() if any(errors(own, "paper_rmse_ms"))]
    for name in dict.fromkeys([*in_paper, *estimators]):
        own = estimators[name]
        columns[name] = errors(own, measure)
        columns[name] += [_cell(own[key].mean(), MEASURES[key][1]) for key in footers]
        if name in in_paper:
            columns[f"{name} (paper)"] = errors(own, "paper_rmse_ms") + [""] * len(footers)
    labels = [*(f"{value:g}" for value in values), *(MEASURES[key][0] for key in footers)]
    lines = [list(line) for line in zip(labels, *columns.values(), strict=True)]
    return Table(f"{title}; {heading}", [AXES[axis], *columns], lines)


def fixed_axes(rows: pd.DataFrame) -> list[str]:
    return [f"{AXES[axis]} {rows[axis].iloc[0]:g}" for axis in AXES if rows[axis].nunique() == 1]


def _title(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def headline_tables(table: pd.DataFrame) -> list[Table]:
    run = [name for name in paper.AVERAGED if name in table["scenario"].array]
    tables = " and ".join(paper.TITLES[name].partition(":")[0] for name in run)
    title = f"Mean over {'Tables 1 to 3' if len(run) == len(paper.AVERAGED) else tables}"
    return [
        by_estimator(_title(title, block.only, block.frames), block)
        for block in headline_blocks(table)
    ]


def scenario_tables(table: pd.DataFrame) -> list[Table]:
    found = []
    for scenario, block in scenario_blocks(table):
        varied = [axis for axis in AXES if block.rows[axis].nunique() > 1]
        title = _title(
            paper.TITLES.get(scenario, scenario),
            block.only if "spacing_m" in varied else "",
            *fixed_axes(block.rows),
            block.frames,
        )
        if scenario not in paper.AVERAGED or not varied:
            found.append(by_estimator(title, block))
        found += [by_condition(title, block.rows, axis) for axis in varied]
    return found
