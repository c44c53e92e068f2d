"""Serve MLflow's UI on this machine only: ``python -m stages.ui <port>``."""

import os
import subprocess
import sys

from pgcc.lab.publishing.store import Store, without_password
from stages.common import paths
from stages.common.running import run

CHARTS = "runs?compareRunsMode=CHART&workflowType=machine_learning"


def main(port: str) -> None:
    if paths.RUN.exists():  # perhaps pulled from a teammate
        published = subprocess.run([sys.executable, "-m", "stages.publish"], check=False)
        if published.returncode:
            sys.exit(published.returncode)
    store = Store.of(paths.HOME)
    _, experiment = store.connect()
    site = (
        without_password(store.uri).rstrip("/") if store.is_server else f"http://127.0.0.1:{port}"
    )
    print(f"\nCharts: {site}/#/experiments/{experiment}/{CHARTS}\n", flush=True)
    if not store.is_server:
        # No job runners, and no fetching of the catalogue of language models.
        os.environ.update(MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false", MLFLOW_MODEL_CATALOG_URI="")
        server = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", store.uri]
        os.execv(sys.executable, [*server, "--host", "127.0.0.1", "--port", port, "--workers", "1"])


if __name__ == "__main__":
    run(main)
