"""Serve MLflow's UI on this machine only: ``python -m stages.ui <port>``."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

from pgcc.errors import InputError, require
from pgcc.lab.publishing import view
from pgcc.lab.publishing.store import Store, without_password
from stages.common import paths
from stages.common.running import run
from stages.publish.connection import connected
from stages.publish.settings import PublishSettings

_HOST = "127.0.0.1"


def _free(port: str) -> int:
    """Whatever else listens there would answer in our server's place."""
    require(port.isdecimal() and 0 < int(port) < 2**16, f"{port!r} is not a port")
    try:
        socket.create_server((_HOST, int(port))).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"port {port}: {cause}. Choose another: make ui PORT=...") from None
    return int(port)


def _answers(port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(_HOST, port, 2)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def _announce(site: str, experiment: str) -> None:
    print(f"\nCharts: {view.link(site, experiment)}\n", flush=True)


def _serve(store: Store, port: int, experiment: str) -> None:
    variables = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument, which `ps` shows to everyone
        # No job runners, and no fetching of the catalogue of language models.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    command = [sys.executable, "-m", "mlflow", "server", "--host", _HOST, "--port", str(port)]
    quiet = ["--uvicorn-opts", "--log-level warning"]  # a line a request scrolls the link away
    server = subprocess.Popen([*command, "--workers", "1", *quiet], env=os.environ | variables)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: server.terminate())
    while not _answers(port):
        require(server.poll() is None, "MLflow's server stopped before it answered")
        time.sleep(0.2)
    _announce(f"http://{_HOST}:{port}", experiment)
    sys.exit(max(server.wait(), 0))


def main(port: str) -> None:
    store = Store.of(paths.HOME)
    local_port = None if store.is_server else _free(port)
    with connected(store, PublishSettings.load().mlflow, "open") as (_, experiment):
        pass
    if paths.RUN.exists():
        # It may have been pulled from a teammate. If it fails, the earlier runs are still shown.
        subprocess.run([sys.executable, "-m", "stages.publish"], check=False)
    if local_port:
        _serve(store, local_port, experiment)
    else:
        _announce(without_password(store.uri).rstrip("/"), experiment)


if __name__ == "__main__":
    run(main)
