"""A picture of the evidence over time, with the track on it."""

from pathlib import Path

import numpy as np

from pgcc._types import Array
from pgcc.errors import InputError
from pgcc.results import Series, Track

FORMATS = (".png", ".svg", ".pdf", ".jpg")
_MOST_COLUMNS = 2048
_MOST_POINTS = 20_000


class Picture:
    """Collects scores in bounded memory, by halving its time resolution as they grow."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"the plot's name must end in {', '.join(FORMATS)}; got {path}")
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent} for the plot")
        self.path = path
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
        from matplotlib.figure import Figure

        assert self._sums is not None
        evidence = self._sums[: -(-self._frames // self._stride)] / self._stride
        if isinstance(series, Track):
            name, label, grid = "tdoa_ms", "delay (ms)", grid / series.pair.sample_rate * 1e3
        else:
            name, label = "azimuth_deg", "azimuth (degrees)"
        figure = Figure(figsize=(9, 3.6), layout="constrained")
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
        shown = slice(None, None, len(series) // _MOST_POINTS + 1)
        axes.plot(
            series.time_s[shown],
            series.columns()[name][shown],
            ".",
            color="#e8590c",
            markersize=4,
            label="estimate",
        )
        axes.set(xlabel="time (s)", ylabel=label)
        figure.legend(loc="outside upper right", frameon=False)
        figure.colorbar(image, label="evidence (log-likelihood)")
        figure.savefig(self.path, dpi=120)
