import hashlib
import json
from typing import Any

from pgcc.lab.common.storage import read_json, write_json, write_text
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.reporting import recordings, report, scores
from stages.common import paths
from stages.common.running import run


def _training_records(params: dict[str, Any]) -> dict[str, Any]:
    """By ``<network>/seed-N``."""
    seeds = range(params["seed"], params["seed"] + params["trainer"]["seeds"])
    names = (*params["networks"], paths.EVIDENCE)
    return {
        f"{model.parent.name}/{model.stem}": read_json(model.with_suffix(".json"))
        | {"sha256": hashlib.sha256(model.read_bytes()).hexdigest()}
        for model in (paths.model(name, seed) for name in names for seed in seeds)
    }


def _notes(corpus: Corpus, training: dict[str, Any], skipped: dict[str, str]) -> list[str]:
    epochs = ", ".join(
        f"{name.removesuffix('/seed-0')} {record['best_epoch']} of {len(record['history'])}"
        for name, record in training.items()
    )
    return [
        f"{len(corpus.split('train'))} training and {len(corpus.split('test'))} test utterances; "
        f"test speakers, none heard in training: {len(corpus.speakers('test'))}. "
        f"Best epoch on validation: {epochs}.",
        *(f"The scenario {name} was not run: {reason}." for name, reason in skipped.items()),
    ]


def main() -> None:
    experiment, corpus = read_json(paths.PLAN / "experiment.json"), Corpus.open(paths.CORPUS)
    params = experiment["params"]
    # By name, since the folder may hold more than this run's scores.
    files = [paths.entry(paths.SCORES, "scenarios", name) for name in params["scenarios"]]
    rows = [row for file in files for row in read_json(file)]
    table, training = scores.score_table(rows), _training_records(params)
    folders = {
        name: read_json(paths.entry(paths.SCORES, "recordings", name))
        for name in params["recordings"]
    }
    used = [network["features"] for network in params["networks"].values()]
    content = report.Report(
        scores=table,
        recordings=recordings.recording_table(folders),
        corpus=corpus.name,
        profile=params["profile"],
        notes=_notes(corpus, training, experiment["skipped"]) + recordings.notes(folders),
        features=paths.features([*used, *params["features"]["betas"]][0]),
    )
    write_text(paths.ALL_SCORES, json.dumps(rows) + "\n")
    report.write(paths.REPORTS, content)
    record = {
        "corpus": corpus.name,
        "params": params,
        "training": training,
        "headline": scores.headline(table),
        "default_settings": scores.default_settings(table),
        "recordings": recordings.summary(content.recordings),
        "curves": [vars(curves) for curves in scores.curves(table)],
    }
    write_json(paths.RUN, record)


if __name__ == "__main__":
    run(main)
