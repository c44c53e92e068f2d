"""A note that a SQLite store has a run. It spares an idle `dvc repro` MLflow's slow import."""

from dataclasses import dataclass
from pathlib import Path

from pgcc.lab.common.storage import write_text
from pgcc.lab.publishing.store import Store


@dataclass(frozen=True)
class Receipt:
    store: Store
    subject: str  # the run, and where in the store it belongs

    def write(self) -> None:
        if text := self._text():
            write_text(self._file, text)

    def holds(self) -> bool:
        """Whether it was written for this subject, and the store has not changed since."""
        return self._file.is_file() and self._file.read_text(encoding="utf-8") == self._text()

    @property
    def _file(self) -> Path:
        return self.store.project / "mlflow.db.receipt"

    def _text(self) -> str | None:
        database = self.store.sqlite_file
        if not (database and database.is_file()):
            return None
        status = database.stat()
        return f"{self.subject} {database} {status.st_size} {status.st_mtime_ns}\n"
