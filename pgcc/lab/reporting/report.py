"""Write the report's files."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
import pandas as pd

from pgcc.lab.common.storage import write_json, write_text
from pgcc.lab.reporting import figures, markup, paper, recordings, scores
from pgcc.lab.reporting.tables import Table, scenario_tables

COLUMNS = [
    *("scenario", "estimator", "snr_db", "rt60_s", "spacing_m", "context"),
    *scores.FIGURES,
    *("corpus", "profile"),
    *scores.DEFAULT_FIGURES,
]
_GUIDES = [
    "Errors are over every frame, pauses included. Names that end in -causal also use earlier "
    "frames, those in -offline the whole recording, and all others one frame. gcc-phat is the "
    "paper's whole-lag baseline and gcc-phat-refined the package's. pgcc-frame, -causal and "
    "-offline use the shipped weights, and trained-* this run's. The paper's figures are on TSP.",
    "With default settings a user gets answers only in active frames. Missed speech is the share "
    "of speech frames with no answer, false warnings the share of recordings that drew a warning "
    "although their microphones are healthy, and the active figures are over the answers given. "
    "SRP-PHAT and NormMUSIC have no gate and no warnings, so those cells are empty.",
]


@dataclass(frozen=True)
class Report:
    scores: pd.DataFrame  # from `scores.score_table`
    recordings: pd.DataFrame  # from `recordings.recording_table`
    corpus: str
    profile: str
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


def _plot_points(report: Report, axis: str) -> pd.DataFrame:
    points = [
        (curves.scenario, name, at, value)
        for curves in scores.curves(report.scores)
        if (curves.axis, curves.measure) == (axis, "rmse_ms")
        for name, line in curves.lines.items()
        for at, value in line.items()
    ]
    table = pd.DataFrame(points, columns=["scenario", "estimator", axis, "rmse_ms"])
    return table.assign(**report.origin)


def _page(report: Report, notes: list[str], tables: list[Table]) -> str:
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    curves = map(figures.curves_figure, scores.curves(report.scores))
    pictured = [
        rows for _, rows in scores.groups(report.scores.dropna(subset="points"), "scenario")
    ]
    page: jinja2.Template = jinja2.Template(template, autoescape=True)
    return page.render(
        notes=notes,
        tables=tables,
        leading=1 + report.recordings["recordings"].nunique(),
        figures=[*curves, figures.matrix_figure(report.features)],
        scatter=figures.scatter_figure(pictured[0]) if pictured else None,
    )


def write(folder: Path, report: Report) -> None:
    notes = [f"Corpus: {report.corpus}. Profile: {report.profile}.", *report.notes, *_GUIDES]
    if not report.recordings.empty:
        notes.append(recordings.GUIDE)
    tables = scenario_tables(report.scores)
    tables[1:1] = recordings.folder_tables(report.recordings)  # after the headline
    write_text(folder / "recordings.csv", markup.csv(report.recordings.assign(**report.origin)))
    write_text(folder / "results.csv", markup.csv(report.scores.assign(**report.origin)[COLUMNS]))
    write_text(folder / "tables.md", markup.markdown(notes, tables))
    write_text(folder / "tables.tex", markup.latex(notes, tables))
    write_text(folder / "report.html", _page(report, notes, tables))
    write_json(folder / "metrics.json", _metrics(report))
    for axis in ("snr_db", "rt60_s"):
        write_text(folder / f"by_{axis}.csv", markup.csv(_plot_points(report, axis)))
