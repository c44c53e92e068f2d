"""Scores to tables, plots and metrics, and the record of the run that `publish` sends to MLflow."""

import hashlib
import json

from pgcc.lab.common.storage import write_text
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.reporting import report, scores
from stages import paths
from stages.params import Params
from stages.running import run
from stages.selection import skipped


def main(params: Params) -> None:
    corpus, rows = Corpus.open(paths.CORPUS), json.loads(paths.SCORES.read_text(encoding="utf-8"))
    models = [
        paths.model(name, seed)
        for name in (*params.networks, paths.EVIDENCE)
        for seed in params.seeds
    ]
    training = {
        f"{model.parent.name}/{model.stem}": json.loads(model.with_suffix(".json").read_text())
        | {"sha256": hashlib.sha256(model.read_bytes()).hexdigest()}
        for model in models
    }
    split, epochs = (
        params.sizes.split,
        (
            f"{name.removesuffix('/seed-0')} {each['best_epoch']} of {len(each['history'])}"
            for name, each in training.items()
        ),
    )
    notes = [
        f"{split.train} training and {split.test} test utterances; "
        f"test speakers, none heard in training: {len(corpus.speakers('test'))}. "
        f"Best epoch on validation: {', '.join(epochs)}.",
        *(
            f"The scenario {name} was not run: {reason}."
            for name, reason in skipped(params).items()
        ),
    ]
    features = next(
        (network.features for network in params.networks.values()),
        next(iter(params.features.betas)),
    )
    report.write(paths.REPORTS, rows, corpus.name, params.profile, notes, paths.features(features))

    settings = params.model_dump(mode="json", exclude={"compute", "profiles"}, exclude_none=True)
    settings["scenarios"] = {name: settings["scenarios"][name] for name in params.sizes.scenarios}
    settings["profiles"] = {
        params.profile: params.sizes.model_dump(mode="json", exclude={"limits"})
    }
    record = {
        "corpus": corpus.name,
        "params": settings,
        "training": training,
        "headline": scores.headline(rows),
        "curves": [vars(curves) for curves in scores.curves(scores.with_paper(rows))],
    }
    write_text(paths.RUN, json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    run(main)
