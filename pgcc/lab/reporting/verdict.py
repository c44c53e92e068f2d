"""This run against the paper, in sentences."""

from typing import Any

import pandas as pd

from pgcc.lab.reporting import paper
from pgcc.lab.reporting.comparable import CONDITION

_CLOSE = 0.1  # of the paper's figure
_OUR_CONTEXTS = {"frame": "from one frame", "causal": "live", "offline": "offline"}


def _in_papers_conditions(table: pd.DataFrame) -> pd.DataFrame:
    """Mean RMSE, ours and the paper's, by estimator, over the conditions that both have."""
    condition = [*CONDITION, "frame_ms"]
    baseline = table[
        table["scenario"].isin(paper.AVERAGED) & (table["estimator"] == paper.BASELINE)
    ]
    conditions = baseline.dropna(subset="paper_rmse_ms")[condition]
    estimators = table.merge(conditions).groupby("estimator", sort=False)
    means = estimators[["rmse_ms", "paper_rmse_ms"]].mean().assign(conditions=estimators.size())
    return means[means["conditions"] == len(conditions)]


def _judged(ours: float, papers: float) -> str:
    excess = ours / papers - 1
    if abs(excess) <= _CLOSE:
        return f"within {_CLOSE:.0%} of the paper's"
    return f"{abs(excess):.0%} {'above' if excess > 0 else 'below'} the paper's"


def _against_the_paper(table: pd.DataFrame) -> list[str]:
    means = _in_papers_conditions(table)
    if means.empty:
        return [
            "This run has none of the conditions of the paper's Tables 1 to 3, which are for "
            "64 ms frames at 16 kHz and 0.2 m, so no figure of the paper is shown beside those."
        ]
    ours, papers = means["rmse_ms"], means["paper_rmse_ms"]
    baseline, papers_baseline = ours[paper.BASELINE], papers[paper.BASELINE]
    ratio = ours / baseline
    count = means["conditions"].iloc[0]
    found = [
        f"Over {'all' if count == paper.AVERAGED_CONDITIONS else count} of the paper's "
        f"{paper.AVERAGED_CONDITIONS} conditions, GCC-PHAT's RMSE is {baseline:.3f} ms, "
        f"{_judged(baseline, papers_baseline)} {papers_baseline:.3f} ms."
    ]
    if paper.CNN in means.index:
        own, published = ratio[paper.CNN], papers[paper.CNN] / papers_baseline
        found.append(
            f"The CNN trained here has {own:.2f} of that error, {_judged(own, published)} "
            f"{published:.2f}."
        )
    for network, subject in (("pgcc", "the shipped weights"), ("trained", "this run's weights")):
        if f"{network}-frame" in means.index:
            shares = (
                f"{ratio[f'{network}-{key}']:.2f} {how}" for key, how in _OUR_CONTEXTS.items()
            )
            found.append(f"With {subject}, our own network has {', '.join(shares)}.")
            break
    return found


def _departures(params: dict[str, Any], corpus: str) -> list[str]:
    sizes = params["profiles"][params["profile"]]
    found = [] if params["corpus"]["source"] == "tsp" else [f"the speech is {corpus}, not TSP"]
    counts = {
        "training utterances": sizes["split"]["train"],
        "test utterances": sizes["split"]["test"],
        "epochs": sizes["train"]["epochs"],
    }
    found += [
        f"{count} of {paper.SIZES[what]} {what}"
        for what, count in counts.items()
        if count < paper.SIZES[what]
    ]
    if patience := sizes["train"].get("patience"):
        found.append(f"training stops early, with a patience of {patience}")

    def value(dotted: str) -> Any:
        found: Any = params
        for name in dotted.split("."):
            found = (found or {}).get(name)
        return found

    found += [
        f"{paper.TITLES[name].partition(':')[0]} is not run"
        for name in paper.TITLES
        if name not in params["scenarios"]
    ]
    if changed := [
        key
        for key, stated in paper.SETTINGS.items()
        if value(key) != stated and value(key.rpartition(".")[0])
    ]:
        found.append(f"other values of {', '.join(changed)}")
    return found


def verdict(table: pd.DataFrame, params: dict[str, Any], corpus: str) -> list[str]:
    """``params`` are those of the run, as in its record."""
    departures = "; ".join(_departures(params, corpus))
    protocol = (
        f"This run falls short of the paper's protocol: {departures}."
        if departures
        else "This run follows the paper's full protocol."
    )
    return [*_against_the_paper(table), protocol]
