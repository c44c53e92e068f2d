"""Serve MLflow's UI on this machine only: ``python -m stages.ui <port>``."""

import os
import sys

from pgcc.lab.reporting import publishing
from stages import paths
from stages.publish import publish, tracking_uri
from stages.running import run

CHARTS = "runs?compareRunsMode=CHART&workflowType=machine_learning"


def main(port: str) -> None:
    if paths.RUN.exists():  # perhaps pulled from a teammate
        publish()
    uri = tracking_uri()
    _, experiment = publishing.connect(uri, paths.ARTIFACTS)
    site = (
        publishing.shown(uri).rstrip("/")
        if publishing.is_server(uri)
        else f"http://127.0.0.1:{port}"
    )
    print(f"\nCharts: {site}/#/experiments/{experiment}/{CHARTS}\n", flush=True)
    if not publishing.is_server(uri):
        # No job runners, and no fetching of the catalogue of language models.
        os.environ.update(MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false", MLFLOW_MODEL_CATALOG_URI="")
        server = [
            "server",
            "--backend-store-uri",
            uri,
            "--host",
            "127.0.0.1",
            "--port",
            port,
            "--workers",
            "1",
        ]
        os.execv(sys.executable, [sys.executable, "-m", "mlflow", *server])


if __name__ == "__main__":
    run(lambda _: main(sys.argv[1]))
