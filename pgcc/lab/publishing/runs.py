"""One MLflow run for one experiment, found again by a hash of its content."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pgcc.lab.publishing import description, pictures
from pgcc.lab.publishing.keys import key
from pgcc.lab.publishing.metrics import metrics
from pgcc.lab.publishing.models import log_model
from pgcc.lab.publishing.origin import Origin
from pgcc.lab.publishing.params import params

CONTENT_TAG, NAME_TAG, CHECKOUT_TAG = "pgcc.content", "dvc.experiment", "pgcc.checkout"


@dataclass(frozen=True)
class Results:
    content: str  # a hash of the params, models and scores
    record: dict[str, Any]  # the report's run.json
    reports: list[Path]
    models: dict[str, Path]  # by their names in the record

    @property
    def overview(self) -> Path | None:
        return next((path for path in self.reports if path.name == "overview.png"), None)

    @property
    def default_name(self) -> str:
        return f"{self.record['params']['profile']}-{self.content[:7]}"


def publish(
    client: Any, experiment: str, results: Results, origin: Origin, dvc_name: str | None
) -> str:
    """Make sure that these results are in MLflow, and return their run's name.

    The caller holds the store's lock. Only a run that this checkout made is ever changed.
    """
    for run in client.search_runs([experiment], f"tags.`{CONTENT_TAG}` = '{results.content}'"):
        is_ours = run.data.tags.get(CHECKOUT_TAG) == origin.checkout
        if run.info.status != "FINISHED":
            if is_ours:  # it was cut off
                client.delete_run(run.info.run_id)
        elif is_ours and dvc_name and run.info.run_name == results.default_name:
            client.set_tag(run.info.run_id, NAME_TAG, dvc_name)
            client.update_run(run.info.run_id, name=dvc_name)
            return dvc_name
        else:
            return str(run.info.run_name)

    name, tags = dvc_name or results.default_name, _tags(results, origin, dvc_name)
    run = client.create_run(experiment, tags=tags, run_name=name).info
    _log_figures(client, run.run_id, results.record)
    for path in results.reports:
        client.log_artifact(run.run_id, str(path), "reports")
    if results.overview:
        pictures.log_pictures(client, run.run_id, results.overview, results.record)
    models = _log_models(client, run, results)
    text = description.of_run(results.record, origin, run, models, bool(results.overview))
    client.set_tag(run.run_id, description.DESCRIPTION_TAG, text)
    client.set_terminated(run.run_id)
    return name


def _tags(results: Results, origin: Origin, dvc_name: str | None) -> dict[str, str]:
    dirty = origin.commit and str(bool(origin.changed)).lower()
    tags = {
        CONTENT_TAG: results.content,
        CHECKOUT_TAG: origin.checkout,
        NAME_TAG: dvc_name,
        "mlflow.user": origin.user,
        "mlflow.source.name": "stages.publish",
        "mlflow.source.git.commit": origin.commit,
        "mlflow.source.git.dirty": dirty,
        # The UI hides MLflow's own tags from Compare.
        "commit": origin.commit and origin.commit[:12] + "-dirty" * bool(origin.changed),
        "corpus": results.record["corpus"],
        "shipped_sha256": results.record.get("shipped_sha256"),
    }
    return {name: value for name, value in tags.items() if value}


def _log_figures(client: Any, run_id: str, record: dict[str, Any]) -> None:
    from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param

    now = int(time.time() * 1000)
    client.log_batch(
        run_id,
        metrics=[Metric(point.key, point.value, now, point.step) for point in metrics(record)],
        params=[Param(name, value) for name, value in params(record).items()],
    )
    if test_set := record.get("test_set"):
        dataset = Dataset(test_set["description"], test_set["id"], "code", json.dumps({"tags": {}}))
        client.log_inputs(
            run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", "test")])]
        )


def _log_models(client: Any, run: Any, results: Results) -> dict[str, str]:
    """Each model's id, by its name."""
    from mlflow.entities import LoggedModelOutput, RunTag

    models = {
        name: log_model(client, run, name, file, results.record["training"][name]["sha256"])
        for name, file in results.models.items()
    }
    distinct = dict.fromkeys(models.values())
    client.log_outputs(run.run_id, [LoggedModelOutput(model_id, 0) for model_id in distinct])
    uris = [RunTag(key("model", *n.split("/")), f"models:/{id_}") for n, id_ in models.items()]
    client.log_batch(run.run_id, tags=uris)
    return models
