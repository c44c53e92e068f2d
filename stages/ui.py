"""Serve MLflow's UI on this machine only: ``python -m stages.ui <port>``."""

import subprocess
import sys
from functools import partial

from pgcc.lab.publishing import server, view
from pgcc.lab.publishing.store import Store, without_password
from stages.common import paths
from stages.common.running import run
from stages.publish.connection import connected
from stages.publish.settings import PublishSettings


def _announce(experiment: str, site: str) -> None:
    print(f"\nCharts: {view.link(site, experiment)}\n", flush=True)


def main(port: str) -> None:
    store = Store.of(paths.HOME)
    local_port = None if store.is_server else server.free_port(port)
    with connected(store, PublishSettings.load().mlflow, "open") as (_, experiment):
        announce = partial(_announce, experiment)
    if paths.RUN.exists():
        # It may have been pulled from a teammate. If that fails, the earlier runs are still shown.
        subprocess.run([sys.executable, "-m", "stages.publish"], check=False)
    if local_port:
        server.serve(store, local_port, announce)
    announce(without_password(store.uri).rstrip("/"))


if __name__ == "__main__":
    run(main)
