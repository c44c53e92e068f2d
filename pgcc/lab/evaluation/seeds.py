"""Figures over training seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def over_seeds(runs: Sequence[dict[str, float]]) -> dict[str, float | None]:
    """The mean of each figure over training seeds, and the standard deviation of the RMSE.

    What is undefined is None here, since JSON has no NaN.
    """
    table = pd.DataFrame(runs)
    means = table.mean()
    if "rmse_ms" in table:
        means["rmse_seed_std_ms"] = table["rmse_ms"].std()
    figures = {str(name): None if np.isnan(mean) else float(mean) for name, mean in means.items()}
    return figures | {"frames": runs[0]["frames"], "seeds": len(runs)}
