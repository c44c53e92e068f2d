"""The store and experiment that this project publishes to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pgcc.errors import InputError
from pgcc.lab.publishing.experiment import open_experiment
from pgcc.lab.publishing.store import Store, without_password
from stages.publish.settings import Mlflow


@contextmanager
def connected(store: Store, settings: Mlflow, purpose: str) -> Iterator[tuple[Any, str]]:
    """A client and the experiment's id, under the store's lock. A fault becomes a refusal."""
    try:
        with store.lock():
            client = store.connect()
            yield client, open_experiment(client, store, settings.experiment, settings.artifacts)
    except Exception as error:  # MLflow passes on the errors of requests, SQLAlchemy and boto
        cause = without_password(str(error).partition("\n")[0]).rstrip(".")
        raise InputError(
            f"could not {purpose} MLflow at {without_password(store.uri)}: {cause}. "
            "The results are kept, and the next run publishes them."
        ) from None
