"""Judged changes as Markdown for a pull request."""

import html

import pandas as pd

from pgcc.lab.comparison import changes as rules
from pgcc.lab.comparison.changes import BETTER, FIGURES, GONE, NEW, OTHER_TEST_SET, WORSE
from pgcc.lab.reporting.markup import markdown_table, plain_markdown
from pgcc.lab.reporting.scores import groups
from pgcc.lab.reporting.tables import Table

_MOST_LINES = 30  # of single conditions; GitHub takes 65,536 characters in a comment
_NOT_COMPARED = {
    OTHER_TEST_SET: "the test speech, room, seed, frames or recordings differ",
    NEW: "only in this run",
    GONE: "only in the base",
}


def _with_interval(row: "pd.Series[float]", suffix: str) -> str:
    layout = FIGURES[str(row["figure"])].layout
    value, low, high = (format(row[key + suffix], layout) for key in ("value", "low", "high"))
    return f"{value} ({low} to {high})"


def _regressions(worse: pd.DataFrame) -> list[str]:
    by_size = (worse["value"] / worse["value_base"]).sort_values(ascending=False, kind="stable")
    lines = [
        [
            *row[["place", "estimator", "condition"]],
            FIGURES[row["figure"]].heading,
            *(_with_interval(row, suffix) for suffix in ("_base", "")),
        ]
        for _, row in worse.loc[by_size.index[:_MOST_LINES]].iterrows()
    ]
    table = Table("", ["where", "estimator", "condition", "figure", "base", "now"], lines)
    return [
        markdown_table(table),
        *[f"And {len(worse) - len(lines)} more."] * (len(worse) > len(lines)),
    ]


def _counts(rows: pd.DataFrame) -> str:
    counts = rows["verdict"].value_counts()
    return ", ".join(f"{counts[each]} {each}" for each in (WORSE, BETTER) if each in counts)


def _means(rows: pd.DataFrame) -> Table:
    """Of one scenario or set of recordings, over the conditions that both runs have."""

    def cell(own: pd.DataFrame, figure: str) -> str:
        means = own.loc[own["figure"] == figure, ["value_base", "value"]].mean().dropna()
        return " → ".join(dict.fromkeys(format(mean, FIGURES[figure].layout) for mean in means))

    figures = list(rows["figure"].unique())
    lines = [
        [
            name,
            str(own["condition"].nunique()),
            *(cell(own, each) for each in figures),
            _counts(own),
        ]
        for name, own in groups(rows, "estimator")
    ]
    headings = (FIGURES[figure].heading for figure in figures)
    return Table("", ["estimator", "conditions", *headings, "beyond the intervals"], lines)


def _not_compared(changes: pd.DataFrame) -> list[str]:
    lines = []
    for place, rows in groups(changes, "place"):
        for verdict, reason in _NOT_COMPARED.items():
            if len(own := rows[rows["verdict"] == verdict]):
                whole = len(own) == len(rows)
                part = (
                    ""
                    if whole
                    else f", {len(own)} figures of {', '.join(own['estimator'].unique())}"
                )
                lines.append("- " + plain_markdown(f"{place}{part}: {reason}"))
    return ["### Not compared", "\n".join(lines)] if lines else []


def markdown(changes: pd.DataFrame, base: str) -> str:
    compared = rules.compared(changes)
    worse, better = (compared[compared["verdict"] == verdict] for verdict in (WORSE, BETTER))
    outcome = f"{len(worse)} worse" if len(worse) else "No regression"
    if compared.empty:
        outcome = "Nothing to compare"
    parts = [
        f"## Results against {plain_markdown(base)}",
        f"**{outcome}.** Of {len(compared)} figures, {len(better)} are better. A figure counts as "
        "changed only if its 95 % intervals in the two runs do not overlap.",
        *(_regressions(worse) if len(worse) else []),
        *_not_compared(changes),
    ]
    for place, rows in groups(compared, "place"):
        heading = html.escape(f"{place}: {_counts(rows) or 'within the intervals'}")
        table = markdown_table(_means(rows))
        parts.append(f"<details><summary>{heading}</summary>\n\n{table}\n\n</details>")
    return "\n\n".join(parts) + "\n"
