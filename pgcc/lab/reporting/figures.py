"""The report's figures, as SVG text."""

import io
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.reporting import paper
from pgcc.lab.reporting.scores import AXES, Curves

# No maths in users' names, and the same bytes on every run.
matplotlib.rcParams.update(
    {"text.parse_math": False, "svg.hashsalt": "pgcc", "svg.fonttype": "none", "font.size": 9}
)
_DASHES = {"causal": "--", "offline": ":"}


def _svg(figure: Figure) -> str:
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return out.getvalue()[out.getvalue().index("<svg") :]


def curves_figure(curves: Curves) -> str:
    """A colour a family of estimators, and a line style a context."""
    figure = Figure(figsize=(6.6, 3.6), layout="constrained")
    axes, families = figure.subplots(), dict[str, str]()
    for name, line in curves.lines.items():
        family = name.removesuffix("-frame").removesuffix("-causal").removesuffix("-offline")
        family = "gcc-phat-refined" if family == paper.BASELINE != name else family
        colour = families.setdefault(family, f"C{len(families)}")
        axes.plot(
            list(line),
            list(line.values()),
            _DASHES.get(name.rpartition("-")[2], "-"),
            color=colour,
            label=name,
        )
        if published := curves.published.get(name):
            axes.plot(
                list(published),
                list(published.values()),
                "o",
                color=colour,
                markersize=3.5,
                label=f"{name} (paper)",
            )
    label = "RMSE (ms)" if curves.measure == "rmse_ms" else "mean error (degrees)"
    axes.set(
        title=paper.TITLES.get(curves.scenario, curves.scenario),
        xlabel=AXES[curves.axis],
        ylabel=label,
        ylim=(0, None),
    )
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right upper", frameon=False)
    return _svg(figure)


def scatter_figure(condition: pd.DataFrame) -> str:
    """Estimate against truth in one condition, a panel an estimator."""
    rows = condition.to_dict("records")
    across = min(len(rows), 5)
    down = -(-len(rows) // across)
    figure = Figure(figsize=(2.3 * across, 2.2 * down + 0.6), layout="constrained")
    panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, row in zip(panels, rows, strict=False):
        axes.axline((0, 0), slope=1, color="0.8", linewidth=0.8, zorder=0)
        axes.plot(*np.transpose(row["points"]), ".", markersize=3, alpha=0.45, markeredgewidth=0)
        axes.set_title(row["estimator"])
    for axes in panels[len(rows) :]:
        axes.set_visible(False)
    figure.suptitle(
        f"{rows[0]['scenario']}: RT60 {rows[0]['rt60_s']:g} s, SNR {rows[0]['snr_db']:g} dB"
    )
    figure.supxlabel("true delay (ms)")
    figure.supylabel("estimate (ms)")
    return _svg(figure)


def matrix_figure(features: Path) -> str:
    """The first validation utterance's frame with the highest PHAT peak."""
    with open_hdf5(features, "features") as file:
        group, betas, lags = file["validation"], file.attrs["betas"], file.attrs["lags"]
        matrices = group["matrix"][: np.count_nonzero(group["scene"][()] == 0)]
        truth = group["tdoa_s"][0] * file.attrs["sample_rate"]
        room = f"RT60 {group['rt60_s'][0]:.2f} s, SNR {group['snr_db'][0]:.0f} dB"
    title = f"A feature matrix at {room}; dashed: the true delay"
    matrix = matrices[matrices[:, -1].max(axis=1).argmax()]
    figure = Figure(figsize=(6.6, 3.2), layout="constrained")
    axes, limit = figure.subplots(), np.abs(matrix).max()
    mesh = axes.pcolormesh(
        lags, np.arange(len(betas)), matrix, cmap="RdBu_r", vmin=-limit, vmax=limit
    )
    axes.axvline(truth, color="black", linestyle="--")
    axes.set(
        title=title,
        xlabel="lag (samples)",
        ylabel="beta",
        yticks=range(len(betas)),
        yticklabels=[f"{beta:g}" for beta in betas],
    )
    figure.colorbar(mesh, label="correlation")
    return _svg(figure)
