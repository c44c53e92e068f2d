"""Which rows may stand in one table or figure.

A network may fit only some of a scenario's spacings, and it keeps the frames that it trained on.
A mean or a ratio across such rows would compare different things.
"""

from dataclasses import dataclass

import pandas as pd

from pgcc.lab.reporting import paper

CONDITION = ["scenario", "spacing_m", "rt60_s", "snr_db"]


@dataclass(frozen=True)
class Block:
    """Rows in which every estimator has the same conditions, and frames of the same duration."""

    rows: pd.DataFrame
    only: str  # the conditions that it is limited to; empty if it has all

    @property
    def frames(self) -> str:
        unit = "excerpts" if (self.rows["context"] == "excerpt").any() else "frames"
        return f"{self.rows['frame_ms'].iloc[0]:g} ms {unit}"

    @property
    def baseline(self) -> str | None:
        """The paper's GCC-PHAT, under the name that it has with these frames."""
        names = (paper.BASELINE, f"{paper.BASELINE}-{self.rows['frame_ms'].iloc[0]:g}ms")
        return next((name for name in names if name in self.rows["estimator"].array), None)

    def means(self) -> pd.DataFrame:
        """By estimator, with the ratios to the baseline."""
        estimators = self.rows.groupby("estimator", sort=False)
        means = estimators.mean(numeric_only=True)
        means["paper_rmse_ms"] = estimators["paper_rmse_ms"].agg(complete_mean)
        for ratio, measure in (("ratio", "rmse_ms"), ("mae_ratio", "mae_ms")):
            means[ratio] = means[measure] / (means[measure].get(self.baseline) or float("nan"))
        return means


def complete_mean(values: "pd.Series[float]") -> float:
    """NaN if any condition lacks the figure."""
    return float(values.mean(skipna=False))


def _limit(part: pd.DataFrame, whole: pd.DataFrame) -> str:
    named = []
    if part["scenario"].nunique() < whole["scenario"].nunique():
        named.append(", ".join(part["scenario"].unique()))
    if part["spacing_m"].nunique() < whole["spacing_m"].nunique():
        named.append(", ".join(f"{each:g}" for each in part["spacing_m"].dropna().unique()) + " m")
    return "only " + (" at ".join(named) or "some conditions")


def blocks(rows: pd.DataFrame) -> list[Block]:
    """For each set of conditions that some estimator has, all estimators that cover it."""
    condition = rows.groupby(CONDITION, dropna=False, sort=False).ngroup()
    found = []
    for _, alike in rows.groupby("frame_ms", sort=False):
        own = condition[alike.index]
        covered = {name: frozenset(each) for name, each in own.groupby(alike["estimator"])}
        in_order = dict.fromkeys(covered[name] for name in alike["estimator"].unique())
        for wanted in sorted(in_order, key=len, reverse=True):
            names = [name for name, has in covered.items() if has >= wanted]
            part = alike[alike["estimator"].isin(names) & own.isin(wanted)]
            is_whole = len(wanted) == condition.nunique()
            found.append(Block(part, "" if is_whole else _limit(part, rows)))
    return found
