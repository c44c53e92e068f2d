"""Write the report's files."""

import json
from pathlib import Path

import jinja2

from pgcc.lab.common.storage import write_text
from pgcc.lab.reporting import figures, markup, paper, scores
from pgcc.lab.reporting.scores import Row
from pgcc.lab.reporting.tables import tables

COLUMNS = (  # noqa: SIM905
    "scenario estimator snr_db rt60_s spacing_m context frames rmse_ms rmse_low_ms rmse_high_ms "
    "paper_rmse_ms mae_ms within_one_sample within_10_cm lean_ms speech_active within_two_std "
    "latency_median_ms latency_p90_ms mae_deg active_within_5_deg seeds rmse_seed_std_ms "
    "corpus profile"
).split()
_GUIDE = (
    "Every frame is scored, pauses included. Names that end in -causal also use earlier frames, "
    "those in -offline the whole recording, and all others one frame. gcc-phat is the paper's "
    "whole-lag baseline and gcc-phat-refined the package's. pgcc-frame, -causal and -offline use "
    "the shipped weights, and trained-* this run's. The paper's figures are on TSP."
)


def write(
    folder: Path, rows: list[Row], corpus: str, profile: str, notes: list[str], features: Path
) -> None:
    made_by = {"corpus": corpus, "profile": profile}
    rows = [row | made_by for row in scores.with_paper(rows)]
    notes = [f"Corpus: {corpus}. Profile: {profile}.", *notes, _GUIDE]
    all_tables, all_curves, headline = tables(rows), scores.curves(rows), scores.headline(rows)

    write_text(folder / "results.csv", markup.comma_separated(COLUMNS, rows))
    write_text(folder / "tables.md", markup.markdown(notes, all_tables))
    write_text(folder / "tables.tex", markup.latex(notes, all_tables))

    # These are the columns of `dvc exp show`, so leave out the baselines that never move.
    metrics = {
        "rmse_ms": {
            name: value for name, value in headline["rmse_ms"].items() if name == paper.BASELINE
        },
        "ratio": {
            name: value
            for name, value in headline["ratio"].items()
            if not name.startswith((paper.BASELINE, "zero"))
        },
    }
    write_text(folder / "metrics.json", json.dumps(made_by | metrics, indent=1) + "\n")

    for axis in ("snr_db", "rt60_s"):
        points = [
            {"scenario": curves.scenario, "estimator": name, axis: at, "rmse_ms": value, **made_by}
            for curves in all_curves
            if (curves.axis, curves.measure) == (axis, "rmse_ms")
            for name, line in curves.lines.items()
            for at, value in line.items()
        ]
        write_text(
            folder / f"by_{axis}.csv",
            markup.comma_separated(["scenario", "estimator", axis, "rmse_ms", *made_by], points),
        )

    pictured = scores.grouped((row for row in rows if row["points"]), "scenario")
    page = jinja2.Template(
        Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8"), autoescape=True
    ).render(
        notes=notes,
        tables=all_tables,
        figures=[*map(figures.curves_figure, all_curves), figures.matrix_figure(features)],
        scatter=figures.scatter_figure(next(iter(pictured.values()))) if pictured else None,
    )
    write_text(folder / "report.html", page)
