"""The report's figures, as SVG text. Each is narrow enough to read on a phone."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.reporting import paper
from pgcc.lab.reporting.scores import AXES, Curves

# No maths in users' names, and the same bytes on every run.
matplotlib.rcParams.update(
    {"text.parse_math": False, "svg.hashsalt": "pgcc", "svg.fonttype": "none", "font.size": 9}
)
MOST_SERIES = 5
_WIDTH_IN = 3.7  # on a 390 px screen, its text is then 12 px high
_TITLE_CHARACTERS = 42
_SUFFIXES = ("-frame", "-causal", "-offline")
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00")  # Okabe and Ito's
_MARKERS = "os^Dv"


def _svg(figure: Figure) -> str:
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return out.getvalue()[out.getvalue().index("<svg") :]


def _title(axes: Axes, text: str) -> None:
    lines = (textwrap.fill(line, _TITLE_CHARACTERS) for line in text.splitlines())
    axes.set_title("\n".join(lines), fontsize=9)


def selections(curves: Curves) -> list[list[str]]:
    """The estimators of each figure. The baseline is added to all."""
    names = [name for name in curves.lines if name != curves.baseline]
    sets: dict[str, list[str]] = {paper.CNN: []}
    for name in names:
        family, _, context = name.rpartition("-")
        if not curves.baseline:  # an array: its peers are compared in one context
            key = context if name.endswith(_SUFFIXES) else "frame"
        elif name.endswith(_SUFFIXES) and all(family + suffix in names for suffix in _SUFFIXES):
            key = family
        else:
            key = name if name == paper.CNN else ""
        sets.setdefault(key, []).append(name)
    sets[""] = sets.pop("", [])  # what belongs nowhere comes last
    size = MOST_SERIES - bool(curves.baseline)
    return [each[at : at + size] for each in sets.values() for at in range(0, len(each), size)]


def _draw(axes: Axes, curves: Curves, names: Sequence[str]) -> None:
    """The paper's curves are drawn beside its CNN."""
    styles = dict(zip(names, zip(_COLOURS, _MARKERS, strict=True), strict=False))
    if curves.baseline:
        styles = {curves.baseline: ("0.25", "x"), **styles}
    for name, (colour, marker) in styles.items():
        line, published = curves.lines[name], curves.published.get(name)
        axes.plot(*zip(*line.items(), strict=True), color=colour, marker=marker, ms=3, label=name)
        if published and paper.CNN in names:
            points = zip(*published.items(), strict=True)
            axes.plot(*points, "--", color=colour, linewidth=1, label=f"{name} (paper)")
    _title(axes, curves.title)
    label = "RMSE (ms)" if curves.measure == "rmse_ms" else "mean error (degrees)"
    axes.set(xlabel=AXES[curves.axis], ylabel=label, ylim=(0, None))
    axes.grid(alpha=0.25)


def _legend(figure: Figure, columns: int) -> None:
    lines = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    names = list(map(str, lines))
    figure.legend(lines.values(), names, loc="outside lower center", ncols=columns, frameon=False)


def curves_figure(curves: Curves, names: Sequence[str]) -> str:
    figure = Figure(figsize=(_WIDTH_IN, 3.4), layout="constrained")
    _draw(figure.subplots(), curves, names)
    _legend(figure, 2 if max(map(len, names)) <= 18 else 1)
    return _svg(figure)


def overview_png(all_curves: Sequence[Curves]) -> bytes:
    """GCC-PHAT and the CNN beside the paper's curves, a panel a table."""
    shown = [each for each in all_curves if each.published] or all_curves[:1]
    figure = Figure(figsize=(_WIDTH_IN * max(len(shown), 1), 3.4), layout="constrained")
    for index, curves in enumerate(shown):
        names = next(iter(selections(curves)), [])  # the CNN, if it was scored
        _draw(figure.add_subplot(1, len(shown), index + 1), curves, names)
    if shown:
        _legend(figure, min(2 * len(shown), MOST_SERIES))
    else:
        figure.text(0.5, 0.5, "No scenario of this run varies SNR or RT60", ha="center")
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=130, metadata={"Software": None})
    return out.getvalue()


def scatter_figures(condition: pd.DataFrame) -> list[str]:
    """Estimate against truth in one condition, a figure an estimator."""
    reach = 1.05 * max(np.abs(points).max() for points in condition["points"])
    found = []
    for name, points in zip(condition["estimator"], condition["points"], strict=True):
        figure = Figure(figsize=(_WIDTH_IN / 2, 1.95))
        axes = figure.add_axes((0.35, 0.22, 0.62, 0.65))
        axes.axline((0, 0), slope=1, color="0.8", linewidth=0.8, zorder=0)
        axes.plot(*np.transpose(points), ".", markersize=3, alpha=0.45, markeredgewidth=0)
        axes.set(xlabel="true delay (ms)", ylabel="estimate (ms)")
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
        _title(axes, name)
        found.append(_svg(figure))
    return found


def matrix_figure(features: Path) -> str:
    """The first validation utterance's frame with the highest PHAT peak."""
    with open_hdf5(features, "features") as file:
        group, betas, lags = file["validation"], file.attrs["betas"], file.attrs["lags"]
        matrices = group["matrix"][: np.count_nonzero(group["scene"][()] == 0)]
        truth = group["tdoa_s"][0] * file.attrs["sample_rate"]
        room = f"RT60 {group['rt60_s'][0]:.2f} s, SNR {group['snr_db'][0]:.0f} dB"
    matrix = matrices[matrices[:, -1].max(axis=1).argmax()]
    figure = Figure(figsize=(_WIDTH_IN, 3.2), layout="constrained")
    axes, limit = figure.subplots(), np.abs(matrix).max()
    mesh = axes.pcolormesh(
        lags, np.arange(len(betas)), matrix, cmap="RdBu_r", vmin=-limit, vmax=limit
    )
    axes.axvline(truth, color="black", linestyle="--")
    _title(axes, f"A frame at {room}; dashed: the true delay")
    axes.set(
        xlabel="lag (samples)",
        ylabel="PHAT exponent, beta",
        yticks=range(len(betas)),
        yticklabels=[f"{beta:g}" for beta in betas],
    )
    figure.colorbar(mesh, label="correlation")
    return _svg(figure)
