"""Whether a network has earned the place of the shipped one."""

import pandas as pd

from pgcc.errors import require
from pgcc.lab.comparison import changes
from pgcc.lab.reporting import paper

LEAST_UTTERANCES = 40  # intervals from fewer are unreliable
SLACK = 0.02  # of the shipped network's RMSE


def _of(network: str, figures: pd.DataFrame) -> pd.DataFrame:
    """Its rows, each under the name of its context."""
    parts = figures["estimator"].str.rpartition("-")
    return figures.assign(estimator=parts[2])[parts[0] == network]


def require_no_worse(figures: pd.DataFrame, candidate: str, shipped: str) -> str:
    """``figures`` are one run's. Returns how the two compare, in words."""
    both = changes.compared(changes.judged(_of(shipped, figures), _of(candidate, figures)))
    averaged = both["place"].isin([f"scenario {name}" for name in paper.AVERAGED])
    alone = both[averaged & (both["estimator"] == "frame") & (both["figure"] == "rmse_ms")]
    require(
        len(alone) >= paper.AVERAGED_CONDITIONS,
        f"both were scored in only {len(alone)} conditions of Tables 1 to 3, "
        f"not {paper.AVERAGED_CONDITIONS}",
    )
    own, theirs = alone["value"].mean(), alone["value_base"].mean()
    outcome = f"from one frame its RMSE is {own:.4f} ms, and the shipped one's {theirs:.4f}"
    require(own <= (1 + SLACK) * theirs, outcome)
    worse = both[both["verdict"] == changes.WORSE]
    named = "; ".join(", ".join(row) for row in worse[changes.KEY].head(3).to_numpy())
    require(worse.empty, f"{len(worse)} figures are worse beyond their intervals, such as {named}")
    return outcome
