"""The finished experiment to MLflow.

It runs on every `dvc repro` and reads only outputs, so cached stages, a teammate's `dvc pull` and
a server that was down all end in one run.
"""

import hashlib
import json
import os
import subprocess

from filelock import FileLock

from pgcc.errors import InputError
from pgcc.lab.reporting import publishing
from stages import paths
from stages.running import run


def tracking_uri() -> str:
    """MLFLOW_TRACKING_URI, or the project's store. A relative SQLite path starts at the project."""
    uri = os.environ.get("MLFLOW_TRACKING_URI") or "sqlite:///mlflow.db"
    return (
        f"sqlite:///{paths.HOME / uri.removeprefix('sqlite:///')}"
        if uri.startswith("sqlite:///")
        else uri
    )


def _commit() -> str | None:
    """The commit that the experiment started from; DVC makes its own only after the last stage."""
    head = subprocess.run(
        ["git", "rev-parse", "--verify", "-q", "HEAD"], capture_output=True, text=True, check=False
    )
    return os.environ.get("DVC_EXP_BASELINE_REV") or head.stdout.strip() or None


def publish() -> None:
    uri, name, text = tracking_uri(), os.environ.get("DVC_EXP_NAME"), paths.RUN.read_bytes()
    content = hashlib.sha256(text + (paths.REPORTS / "results.csv").read_bytes()).hexdigest()
    if not name and publishing.surely_published(uri, content):
        return print("MLflow already has this run.")
    record = json.loads(text)
    files = {path: "reports" for path in sorted(paths.REPORTS.glob("[!.]*")) if path.is_file()}
    files |= {
        paths.MODELS / f"{model}.onnx": f"models/{model.partition('/')[0]}"
        for model in record["training"]
    }
    try:
        with FileLock(paths.HOME / "mlflow.db.lock"):
            name = publishing.publish(
                *publishing.connect(uri, paths.ARTIFACTS), record, content, name, _commit(), files
            )
    except Exception as error:  # MLflow passes on the errors of requests, SQLAlchemy and boto
        cause = publishing.shown(str(error).partition("\n")[0])
        raise InputError(
            f"could not publish to MLflow at {publishing.shown(uri)}: {cause}. "
            "The results are kept, and the next run publishes them."
        ) from None
    print(f"MLflow has this run as {name}.")


if __name__ == "__main__":
    run(lambda _: publish())
