"""Pictures of a result over time, by itself or on its evidence."""

import os
from collections.abc import Mapping
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pgcc._types import Array
from pgcc.errors import require
from pgcc.results import Series, Talkers, Track

if TYPE_CHECKING:  # matplotlib is imported late, as it is slow to load
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf", ".jpg")
_LABELS = {"tdoa_ms": "delay (ms)", "azimuth_deg": "azimuth (degrees)"}
_COLOURS = ("#e8590c", "#2b8a3e", "#c2255c", "#7048e8", "#f2b705", "#495057")  # none is blue
_SIZE_INCHES = (9, 3.6)
_DPI = 120
_MOST_COLUMNS = 2048
_MOST_POINTS = 20_000


def checked_path(path: str | os.PathLike[str]) -> Path:
    path = Path(path)
    require(
        path.suffix.lower() in FORMATS,
        f"the plot's name must end in {', '.join(FORMATS)}; got {path}",
    )
    require(path.parent.is_dir(), f"there is no folder {path.parent} for the plot")
    return path


def _new_figure(*, to_show: bool) -> "Figure":
    if to_show:
        from matplotlib import pyplot

        return pyplot.figure(figsize=_SIZE_INCHES, layout="constrained")
    from matplotlib.figure import Figure

    return Figure(figsize=_SIZE_INCHES, layout="constrained")


def _draw_answers(series: Series, axes: "Axes") -> None:
    shown = slice(None, None, len(series) // _MOST_POINTS + 1)
    parts: Mapping[str, Series] = {"estimate": series}
    if isinstance(series, Talkers):
        parts = {f"talker {number}": own for number, own in series.by_talker().items()}
    for (label, part), colour in zip(parts.items(), cycle(_COLOURS)):
        answers = part.columns()[part.ANSWER]
        axes.plot(part.time_s[shown], answers[shown], ".", color=colour, markersize=4, label=label)
    axes.set(xlabel="time (s)", ylabel=_LABELS[series.ANSWER])


def plot_series(series: Series, path: str | os.PathLike[str] | None, axes: "Axes | None") -> "Axes":
    """What `Series.plot` does."""
    target = None if path is None else checked_path(path)
    if axes is None:
        axes = _new_figure(to_show=target is None).add_subplot()
    _draw_answers(series, axes)
    if len(series):  # the time axis covers inactive frames too
        axes.update_datalim([(series.time_s[0], 0), (series.time_s[-1], 0)], updatey=False)
    if target:
        axes.figure.figure.savefig(target, dpi=_DPI)
    return axes


class Picture:
    """Collects scores in bounded memory, by halving its time resolution as they grow."""

    def __init__(self, path: Path) -> None:
        self.path = checked_path(path)
        self._sums: Array | None = None
        self._frames, self._stride = 0, 1

    def add(self, scores: Array) -> None:
        scores = scores.max(axis=1) if scores.ndim == 3 else scores  # over elevation
        if self._sums is None:
            self._sums = np.zeros((_MOST_COLUMNS, scores.shape[1]))
        while self._frames + len(scores) > _MOST_COLUMNS * self._stride:
            self._sums = np.pad(
                self._sums[::2] + self._sums[1::2], [(0, _MOST_COLUMNS // 2), (0, 0)]
            )
            self._stride *= 2
        columns = (self._frames + np.arange(len(scores))) // self._stride
        np.add.at(self._sums, columns, scores - np.median(scores, axis=1, keepdims=True))
        self._frames += len(scores)

    def save(self, series: Series, grid: Array, frame_s: float) -> None:
        assert self._sums is not None
        evidence = self._sums[: -(-self._frames // self._stride)] / self._stride
        if isinstance(series, Track):
            grid = grid / series.pair.sample_rate * 1e3
        figure = _new_figure(to_show=False)
        axes, margin = figure.subplots(), (grid[1] - grid[0]) / 2
        extent = (0, len(evidence) * self._stride * frame_s, grid[0] - margin, grid[-1] + margin)
        brightest = max(float(np.percentile(evidence, 99.7)), 1)
        image = axes.imshow(
            evidence.T,
            "Blues",
            origin="lower",
            aspect="auto",
            extent=extent,
            vmin=0,
            vmax=brightest,
        )
        _draw_answers(series, axes)
        if axes.lines:
            figure.legend(handles=axes.lines[:6], loc="outside upper right", ncols=6, frameon=False)
        figure.colorbar(image, label="evidence (log-likelihood)")
        figure.savefig(self.path, dpi=_DPI)
