import json
from typing import Any

import pandas as pd

from pgcc.lab.common.storage import read_json, write_json, write_text
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.reporting import adaptation, recordings, report, scores, text
from pgcc.lab.reporting.verdict import verdict
from stages.common import paths
from stages.common.running import run
from stages.report import record


def _scores(kind: str, params: dict[str, Any]) -> dict[str, Any]:
    """By name, since the folder may hold more than this run's."""
    return {name: read_json(paths.entry(paths.SCORES, kind, name)) for name in params[kind]}


def _adaptation(held_out: dict[str, Any] | None, seed: int) -> dict[str, Any] | None:
    if held_out is None:
        return None
    return {"model": f"{paths.ADAPTED}/seed-{seed}", "held_out": adaptation.summary(held_out)}


def main() -> None:
    experiment, corpus = read_json(paths.PLAN / "experiment.json"), Corpus.open(paths.CORPUS)
    params, training = experiment["params"], record.training(experiment["params"])
    scenarios, folders = _scores("scenarios", params), _scores("recordings", params)
    rows = [row for scenario in scenarios.values() for row in scenario["rows"]]
    table, real = scores.score_table(rows), recordings.recording_table(folders)
    table["test_set"] = table["scenario"].map(
        {name: record.scenario_test_set(name, corpus) for name in scenarios}
    )
    real["test_set"] = real["recordings"].map(
        {name: record.folder_test_set(name) for name in folders}
    )
    places = {f"the scenario {name}": found for name, found in scenarios.items()}
    places |= {f"the recordings {name}": found for name, found in folders.items()}
    about = {name: line for found in places.values() for name, line in found["about"].items()}
    scored = pd.concat([each[["estimator", "context"]] for each in (table, real)])
    used = [network["features"] for network in params["networks"].values()]
    content = report.Report(
        scores=table,
        recordings=real,
        adaptation=read_json(paths.HELD_OUT_SCORES),
        corpus=corpus.name,
        profile=params["profile"],
        verdict=verdict(table, params, corpus.name),
        estimators=text.estimator_lines(about, scored),
        notes=record.notes(corpus, training, experiment["skipped"]) + text.left_out(places),
        features=paths.features([*used, *params["features"]["betas"]][0]),
    )
    write_text(paths.ALL_SCORES, json.dumps(rows) + "\n")
    report.write(paths.REPORTS, content)
    summary = {
        "corpus": corpus.name,
        "params": params,
        "training": training,
        "shipped_sha256": experiment["shipped_sha256"],
        "test_set": record.headline_test_set(params, corpus),
        "verdict": content.verdict,
        "estimators": content.estimators,
        "headline": scores.headline(table),
        "table_4": scores.table_4(table),
        "default_settings": scores.default_settings(table),
        "recordings": recordings.summary(real),
        "adaptation": _adaptation(content.adaptation, params["seed"]),
        "curves": [vars(curves) for curves in scores.curves(table)],
    }
    write_json(paths.RUN, summary)


if __name__ == "__main__":
    run(main)
