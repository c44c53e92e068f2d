import hashlib
import json
import os
import subprocess

from filelock import FileLock

from pgcc.errors import InputError
from pgcc.lab.publishing import runs
from pgcc.lab.publishing.store import Store, without_password
from stages.common import paths
from stages.common.running import run


def _commit() -> str | None:
    """The commit that the experiment started from; DVC makes its own only after the last stage."""
    head = subprocess.run(
        ["git", "rev-parse", "--verify", "-q", "HEAD"], capture_output=True, text=True, check=False
    )
    return os.environ.get("DVC_EXP_BASELINE_REV") or head.stdout.strip() or None


def main() -> None:
    store, name, text = Store.of(paths.HOME), os.environ.get("DVC_EXP_NAME"), paths.RUN.read_bytes()
    content = hashlib.sha256(text + (paths.REPORTS / "results.csv").read_bytes()).hexdigest()
    if not name and store.surely_has(content):
        return print("MLflow already has this run.")
    record = json.loads(text)
    files = {path: "reports" for path in sorted(paths.REPORTS.glob("[!.]*")) if path.is_file()}
    files |= {
        paths.MODELS / f"{model}.onnx": f"models/{model.partition('/')[0]}"
        for model in record["training"]
    }
    try:
        with FileLock(paths.HOME / "mlflow.db.lock"):
            name = runs.publish(*store.connect(), record, content, name, _commit(), files)
            store.note_published(content)
    except Exception as error:  # MLflow passes on the errors of requests, SQLAlchemy and boto
        cause = without_password(str(error).partition("\n")[0])
        raise InputError(
            f"could not publish to MLflow at {without_password(store.uri)}: {cause}. "
            "The results are kept, and the next run publishes them."
        ) from None
    print(f"MLflow has this run as {name}.")


if __name__ == "__main__":
    run(main)
