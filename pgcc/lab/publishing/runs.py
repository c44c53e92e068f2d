"""One MLflow run for one experiment, found again by a hash of its content."""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CONTENT_TAG, NAME_TAG = "pgcc.content", "dvc.experiment"
_STEPS = {"snr_db": ("snr_db", 1), "rt60_s": ("rt60_ms", 1000)}  # MLflow's steps are integers


def _key(*parts: str) -> str:
    return "/".join(re.sub(r"[^\w\-. ]|\.(?=\.)|^\.", "_", part)[:100] for part in parts)


def _flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{_key(name)}.")
        else:
            yield prefix + _key(name), str(value)


def _metrics(record: dict[str, Any]) -> Iterator[tuple[str, float, int]]:
    for measure, values in record["headline"].items():
        yield from ((_key(f"summary_{measure}", name), value, 0) for name, value in values.items())
    for scenario, figures in record.get("default_settings", {}).items():
        for figure, values in figures.items():
            yield from ((_key(f"{scenario}_{figure}", name), v, 0) for name, v in values.items())
    for folder, estimators in record.get("recordings", {}).items():
        for name, figures in estimators.items():
            yield from ((_key(f"real_{folder}_{key}", name), v, 0) for key, v in figures.items())
    for curves in record["curves"]:
        axis, scale = _STEPS[curves["axis"]]
        for name, line in curves["lines"].items():
            key = _key(f"{curves['scenario']}_{curves['measure']}_by_{axis}", name)
            yield from ((key, value, round(float(at) * scale)) for at, value in line.items())
    for index, (model, training) in enumerate(record["training"].items()):
        # Seeds go by their rank, so that runs with other seeds overlay.
        network, rank = model.partition("/")[0], index % record["params"]["trainer"]["seeds"]
        for epoch, losses in enumerate(training["history"], 1):
            yield from (
                (_key(loss, f"{network} {rank + 1}" if rank else network), value, epoch)
                for loss, value in losses.items()
            )


def publish(
    client: Any,
    experiment: str,
    record: dict[str, Any],
    content: str,
    dvc_name: str | None,
    commit: str | None,
    files: dict[Path, str],
) -> str:
    """Make sure that this content is in MLflow once, and return its run's name.

    ``files`` maps each artifact to its folder in the run.
    """
    from mlflow.entities import Metric, Param

    for run in client.search_runs([experiment], f"tags.`{CONTENT_TAG}` = '{content}'"):
        if run.info.status != "FINISHED":  # it was cut off
            client.delete_run(run.info.run_id)
        elif dvc_name and NAME_TAG not in run.data.tags:  # it came from a plain `dvc repro`
            client.set_tag(run.info.run_id, NAME_TAG, dvc_name)
            client.update_run(run.info.run_id, name=dvc_name)
            return dvc_name
        else:
            return str(run.info.run_name)

    name = dvc_name or f"{record['params']['profile']}-{content[:7]}"
    tags = {
        CONTENT_TAG: content,
        NAME_TAG: dvc_name,
        "mlflow.source.git.commit": commit,
        "corpus": record["corpus"],
    }
    run_id = client.create_run(
        experiment, tags={key: value for key, value in tags.items() if value}, run_name=name
    ).info.run_id
    hardware = {
        model: {key: training[key] for key in ("accelerator", "precision", "threads")}
        for model, training in record["training"].items()
    }
    params = dict(_flattened(record["params"] | {"resolved": next(iter(hardware.values()))}))
    now = int(time.time() * 1000)
    client.log_batch(
        run_id,
        metrics=[Metric(key, value, now, step) for key, value, step in _metrics(record)],
        params=[Param(key, value) for key, value in params.items()],
    )
    for path, folder in files.items():
        client.log_artifact(run_id, str(path), folder)
    client.set_terminated(run_id)
    return name
