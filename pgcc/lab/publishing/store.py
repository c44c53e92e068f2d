"""Reaching an MLflow store."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pgcc.errors import InputError
from pgcc.lab.common.storage import write_text

EXPERIMENT = "pgcc"
_SQLITE = "sqlite:///"


def without_password(text: str) -> str:
    return re.sub(r"//[^/]*@", "//", text)


@dataclass(frozen=True)
class Store:
    uri: str
    project: Path  # holds the artifacts of a store that has no server

    @classmethod
    def of(cls, project: Path) -> Self:
        """MLFLOW_TRACKING_URI, or the project's own. A relative SQLite path starts there too."""
        uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
        if uri.startswith(_SQLITE):
            uri = f"{_SQLITE}{project / uri.removeprefix(_SQLITE)}"
        return cls(uri, project)

    @property
    def is_server(self) -> bool:
        return urlsplit(self.uri).scheme in ("http", "https")

    def connect(self) -> tuple[Any, str]:
        """A client and the id of our experiment, or a refusal within seconds."""
        os.environ.update(MLFLOW_DISABLE_TELEMETRY="true")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
        if self.is_server:
            self._require_answer()
        from mlflow import MlflowClient

        client = MlflowClient(self.uri)
        if not (experiment := client.get_experiment_by_name(EXPERIMENT)):
            artifacts = None if self.is_server else (self.project / "mlartifacts").as_uri()
            return client, client.create_experiment(EXPERIMENT, artifacts)
        if experiment.lifecycle_stage != "active":
            client.restore_experiment(experiment.experiment_id)
        return client, experiment.experiment_id

    def note_published(self, content: str) -> None:
        if receipt := self._receipt(content):
            write_text(self._receipt_file, receipt)

    def surely_has(self, content: str) -> bool:
        """Whether a SQLite store had this run and has not changed since.

        It spares an idle `dvc repro` the seconds that MLflow takes to import.
        """
        file = self._receipt_file
        return file.is_file() and file.read_text(encoding="utf-8") == self._receipt(content)

    @property
    def _receipt_file(self) -> Path:
        return self.project / "mlflow.db.receipt"

    def _receipt(self, content: str) -> str | None:
        database = Path(self.uri.removeprefix(_SQLITE))
        if not (self.uri.startswith(_SQLITE) and database.is_file()):
            return None
        status = database.stat()
        return f"{content} {database} {status.st_size} {status.st_mtime_ns}\n"

    def _require_answer(self) -> None:
        """Any answer will do, a refusal too; the client brings the credentials and certificates."""
        import requests

        try:
            with suppress(requests.exceptions.SSLError):
                requests.head(f"{self.uri.rstrip('/')}/health", timeout=4)
        except requests.RequestException as error:
            raise InputError(f"it does not answer ({type(error).__name__})") from None
