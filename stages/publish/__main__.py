import hashlib
import json
import os

from pgcc.lab.publishing import runs
from pgcc.lab.publishing.origin import Origin
from pgcc.lab.publishing.receipt import Receipt
from pgcc.lab.publishing.store import Store
from stages.common import paths
from stages.common.running import run
from stages.publish.connection import connected
from stages.publish.settings import PublishSettings

_INPUTS = ["*.py", "data", "pgcc", "stages"]  # where a file that git lacks can change a result
_OUTPUTS = ["dvc.lock", str(paths.REPORTS)]  # partly in git, and rewritten by each run


def main() -> None:
    store, settings = Store.of(paths.HOME), PublishSettings.load().mlflow
    name, text = os.environ.get("DVC_EXP_NAME"), paths.RUN.read_bytes()
    content = hashlib.sha256(text + (paths.REPORTS / "results.csv").read_bytes()).hexdigest()
    receipt = Receipt(store, f"{content} {settings.model_dump_json()}")
    if not name and receipt.holds():
        return print("MLflow already has this run.")
    record = json.loads(text)
    results = runs.Results(
        content,
        record,
        reports=[path for path in sorted(paths.REPORTS.glob("[!.]*")) if path.is_file()],
        models={model: paths.MODELS / f"{model}.onnx" for model in record["training"]},
    )
    origin = Origin.of(paths.HOME, _INPUTS, _OUTPUTS)
    with connected(store, settings, "publish to") as (client, experiment):
        name = runs.publish(client, experiment, results, origin, name)
        receipt.write()
    print(f"MLflow has this run as {name}.")


if __name__ == "__main__":
    run(main)
