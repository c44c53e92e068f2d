"""Write the report's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from pgcc.lab.common.storage import atomic_write, write_json, write_text
from pgcc.lab.reporting import adaptation, figures, markup, paper, recordings, scores, tables, text
from pgcc.lab.reporting.tables import Table
from pgcc.lab.reporting.text import Section

COLUMNS = [
    *("scenario", "estimator", "snr_db", "rt60_s", "spacing_m", "context"),
    *scores.FIGURES,
    *("corpus", "profile"),
    *scores.DEFAULT_FIGURES,
    *scores.INTERVALS,
    *("frame_ms", "test_set"),
    *scores.TALKER_FIGURES,
]


@dataclass(frozen=True, kw_only=True)
class Report:
    scores: pd.DataFrame  # from `scores.score_table`, with each row's test_set
    recordings: pd.DataFrame  # from `recordings.recording_table`, likewise
    adaptation: dict[str, Any] | None  # before and after, on what was held out
    corpus: str
    profile: str
    verdict: list[str]
    estimators: dict[str, str]  # a line for each
    notes: list[str]
    features: Path  # a file from which to picture a feature matrix

    @property
    def origin(self) -> dict[str, str]:
        return {"corpus": self.corpus, "profile": self.profile}


def _metrics(report: Report) -> dict[str, object]:
    """These are the columns of `dvc exp show`, so they are few.

    The baselines that never move are left out, and of real recordings all but the offline methods.
    """
    headline = scores.headline(report.scores)
    rmse_ms = {name: ms for name, ms in headline["rmse_ms"].items() if name == paper.BASELINE}
    ratio = {
        name: value
        for name, value in headline["ratio"].items()
        if not name.startswith((paper.BASELINE, "zero"))
    }
    real = {
        folder: {name: figures for name, figures in own.items() if name.endswith("-offline")}
        for folder, own in recordings.summary(report.recordings).items()
    }
    return {**report.origin, "rmse_ms": rmse_ms, "ratio": ratio, "recordings": real}


def _plot_points(report: Report, all_curves: list[scores.Curves], axis: str) -> pd.DataFrame:
    points = [
        (curves.scenario, name, at, value)
        for curves in all_curves
        if (curves.axis, curves.measure) == (axis, "rmse_ms")
        for name, line in curves.lines.items()
        for at, value in line.items()
    ]
    table = pd.DataFrame(points, columns=["scenario", "estimator", axis, "rmse_ms"])
    return table.assign(**report.origin)


def _pictures(report: Report, all_curves: list[scores.Curves]) -> dict[str, Any]:
    found: dict[str, Any] = {
        "curves": [
            [figures.curves_figure(curves, names) for names in figures.selections(curves)]
            for curves in all_curves
        ],
        "matrix": figures.matrix_figure(report.features),
    }
    pictured = report.scores.dropna(subset="points")
    for _, rows in pictured.groupby(["scenario", "spacing_m"], sort=False):
        title = ", ".join([rows["scenario"].iloc[0], *tables.fixed_axes(rows)])
        return found | {"scatter": figures.scatter_figures(rows), "scatter_title": title}
    return found


def _guide(report: Report) -> Section:
    guides = [*text.GUIDE]
    if not report.recordings.empty:
        guides.append(recordings.GUIDE)
    if report.adaptation:
        guides.append(adaptation.GUIDE)
    return Section.of("Reading the tables", guides)


def _write_documents(folder: Path, report: Report, all_curves: list[scores.Curves]) -> None:
    origin = f"Corpus: {report.corpus}. Profile: {report.profile}."
    opening = [f"The paper: {paper.CITATION}", origin]
    sections = [
        Section.of("Verdict", report.verdict),
        Section("Estimators", list(report.estimators.items())),
        Section.of("About this run", report.notes),
    ]
    leading: list[Table] = [
        *adaptation.tables(report.adaptation),
        *tables.headline_tables(report.scores),
        *recordings.folder_tables(report.recordings),
    ]
    others, guide = tables.scenario_tables(report.scores), _guide(report)
    write_text(folder / "tables.md", markup.markdown(opening, [*sections, guide], leading + others))
    write_text(folder / "tables.tex", markup.latex(origin, leading + others))
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        opening=opening,
        sections=sections,
        leading=leading,
        tables=others,
        guide=guide,
        **_pictures(report, all_curves),
    )
    write_text(folder / "report.html", page)


def write(folder: Path, report: Report) -> None:
    all_curves = scores.curves(report.scores)
    write_text(folder / "recordings.csv", markup.csv(report.recordings.assign(**report.origin)))
    write_text(folder / "results.csv", markup.csv(report.scores.assign(**report.origin)[COLUMNS]))
    write_json(folder / "metrics.json", _metrics(report))
    for axis in ("snr_db", "rt60_s"):
        write_text(folder / f"by_{axis}.csv", markup.csv(_plot_points(report, all_curves, axis)))
    with atomic_write(folder / "overview.png") as partial:
        partial.write_bytes(figures.overview_png(all_curves))
    _write_documents(folder, report, all_curves)
