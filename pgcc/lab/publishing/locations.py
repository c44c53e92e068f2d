"""Where a store's artifacts go.

MLflow fixes that when an experiment is created, as an absolute path, and has no call to change it.
So a store that has moved is mended in SQL.
"""

import logging
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from pgcc.errors import require
from pgcc.lab.publishing.store import Store, without_password

_FOLDER = "mlartifacts"
_PATH_COLUMNS = (
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
_NEEDS_SETTING = (
    "a shared database needs mlflow.artifacts in params.yaml: a folder or bucket that every user "
    "reaches, or an MLflow server in front of it"
)
_log = logging.getLogger(__name__)


def _local(uri: str) -> Path | None:
    return Path(unquote(urlsplit(uri).path)) if uri.startswith("file:") else None


def _wanted(store: Store, setting: str | None) -> str | None:
    if setting:
        folder = store.project / Path(setting).expanduser()
        return setting if urlsplit(setting).scheme else folder.resolve().as_uri()
    return store.sqlite_file.with_name(_FOLDER).as_uri() if store.sqlite_file else None


def for_new_experiment(store: Store, setting: str | None) -> str | None:
    """None leaves the choice to a server."""
    location = _wanted(store, setting)
    require(location or not store.is_database, _NEEDS_SETTING)
    return location


def settle(store: Store, experiment: Any, setting: str | None) -> None:
    """Point an existing experiment at the right place, unless somebody chose its place."""
    from sqlalchemy import text

    location, wanted = experiment.artifact_location, _wanted(store, setting)
    if store.sqlite_file:
        _follow_moved_files(store, store.sqlite_file.with_name(_FOLDER))
    if location == wanted:
        return
    if store.is_database and _came_from_a_checkout(location, store):
        if wanted:
            with store.engine().begin() as database:
                update = "UPDATE experiments SET artifact_location = :new WHERE name = :name"
                database.execute(text(update), {"new": wanted, "name": experiment.name})
        else:
            require(_local(location) == store.project / _FOLDER, _NEEDS_SETTING)
    elif setting:
        _log.warning(
            "mlflow.artifacts is not used: this experiment already keeps its artifacts in %s.",
            without_password(location),
        )


def _came_from_a_checkout(location: str, store: Store) -> bool:
    """Whether it is the default folder of a checkout or SQLite file, or of one that has gone."""
    folder = _local(location)
    if not folder or folder.name != _FOLDER:
        return False
    owners = ["dvc.yaml", *([store.sqlite_file.name] if store.sqlite_file else [])]
    return not folder.exists() or any(folder.with_name(name).exists() for name in owners)


def _follow_moved_files(store: Store, folder: Path) -> None:
    """Give their new path to the artifacts that were moved or copied along with the database."""
    with store.engine().begin() as database:
        for table, column in _PATH_COLUMNS:
            for (old,) in database.exec_driver_sql(f"SELECT {column} FROM {table}").all():
                _, found, inside = (old or "").rpartition(f"/{_FOLDER}/")
                new = f"{folder.as_uri()}/{inside}"
                if found and _local(old) and new != old and (folder / unquote(inside)).exists():
                    update = f"UPDATE {table} SET {column} = ? WHERE {column} = ?"
                    database.exec_driver_sql(update, (new, old))
