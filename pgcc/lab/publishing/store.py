"""Reaching an MLflow store."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from filelock import FileLock

from pgcc.errors import InputError

_SQLITE = "sqlite:///"
_DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
_PATIENCE_S = 4


def without_password(text: str) -> str:
    return re.sub(r"(?i)\b(password|passwd|pwd)=[^&\s]*", r"\1=", re.sub(r"//[^/]*@", "//", text))


@dataclass(frozen=True)
class Store:
    uri: str
    project: Path

    @classmethod
    def of(cls, project: Path) -> Self:
        """MLFLOW_TRACKING_URI, or the project's own. A relative SQLite path starts there too."""
        uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
        if uri.startswith(_SQLITE):
            uri = f"{_SQLITE}{os.path.normpath(project / uri.removeprefix(_SQLITE))}"
        return cls(uri, project)

    @property
    def is_server(self) -> bool:
        return urlsplit(self.uri).scheme in ("http", "https")

    @property
    def is_database(self) -> bool:
        return urlsplit(self.uri).scheme.partition("+")[0] in _DATABASES

    @property
    def sqlite_file(self) -> Path | None:
        if not self.uri.startswith(_SQLITE):
            return None
        return Path(self.uri.removeprefix(_SQLITE).partition("?")[0])

    def lock(self) -> FileLock:
        """Held by one process of this checkout, and of all checkouts that share a SQLite file.

        Two that create the database at once would crash.
        """
        return FileLock(f"{self.sqlite_file or self.project / 'mlflow.db'}.lock")

    def connect(self) -> Any:
        """A client, or a refusal within seconds: MLflow itself keeps trying for minutes."""
        os.environ.update(
            MLFLOW_DISABLE_TELEMETRY="true",
            MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT="true",  # its links show the password
        )
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
        if self.is_server:
            self._require_answer()
        elif self.is_database:
            self.engine().connect().close()
        from mlflow import MlflowClient

        return MlflowClient(self.uri)

    def engine(self) -> Any:
        """The database itself, for what MLflow has no call for."""
        import sqlalchemy

        return sqlalchemy.create_engine(self.uri, poolclass=sqlalchemy.NullPool)

    def _require_answer(self) -> None:
        """Any answer will do, a refusal too; the client brings the credentials and certificates."""
        import requests

        try:
            with suppress(requests.exceptions.SSLError):
                requests.head(f"{self.uri.rstrip('/')}/health", timeout=_PATIENCE_S)
        except requests.RequestException as error:
            raise InputError(f"it does not answer ({type(error).__name__})") from None
