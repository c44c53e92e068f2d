"""Running MLflow's server for this machine only."""

import os
import shutil
import socket
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import mkdtemp
from typing import NoReturn

from pgcc.errors import InputError, require
from pgcc.lab.publishing import ui_app
from pgcc.lab.publishing.store import Store

_HOST = "127.0.0.1"
_APP = "pgcc"


def free_port(port: str) -> int:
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


def _register_app(folder: Path) -> None:
    """MLflow takes an app only from an entry point. This one needs no new install of pgcc."""
    (metadata := folder / "pgcc_ui-0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: pgcc-ui\nVersion: 0\n")
    (metadata / "entry_points.txt").write_text(
        f"[mlflow.app]\n{_APP} = {ui_app.__name__}:{ui_app.create_app.__name__}\n"
    )


def _announce_when_up(server_pid: int, port: int, announce: Callable[[str], None]) -> None:
    while os.getppid() == server_pid:
        if _answers(port):
            return announce(f"http://{_HOST}:{port}")
        time.sleep(0.2)


def serve(store: Store, port: int, announce: Callable[[str], None]) -> NoReturn:
    """Become the server. ``announce`` gets its address once it answers.

    A parent that passed signals on would double the one from Ctrl-C, which can hang MLflow.
    """
    folder, server_pid = mkdtemp(), os.getpid()
    _register_app(Path(folder))
    if os.fork() == 0:
        try:
            _announce_when_up(server_pid, port, announce)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(0)
    command = [
        *(sys.executable, "-m", "mlflow", "server", "--app-name", _APP),
        *("--host", _HOST, "--port", str(port), "--workers", "1"),
        *("--uvicorn-opts", "--log-level warning"),  # a line a request scrolls the link away
    ]
    variables = {
        "PYTHONPATH": os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")])),
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument, which `ps` shows to everyone
        # No job runners, and no fetching of the catalogue of language models.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    os.execve(sys.executable, command, os.environ | variables)
