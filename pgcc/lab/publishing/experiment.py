"""Finding or creating the experiment that runs go to."""

import logging
from itertools import count
from typing import Any

from pgcc.lab.publishing import locations, view
from pgcc.lab.publishing.description import DESCRIPTION_TAG, EXPERIMENT_DESCRIPTION
from pgcc.lab.publishing.store import Store

_KIND_TAG = "mlflow.experimentKind"
_log = logging.getLogger(__name__)


def open_experiment(client: Any, store: Store, name: str, artifacts: str | None) -> str:
    """Its id. Tags that somebody has set on it stay."""
    tags = {
        _KIND_TAG: "custom_model_development",  # keeps the UIs that read it out of GenAI
        DESCRIPTION_TAG: EXPERIMENT_DESCRIPTION,
        view.TAG: view.SAVED,
    }
    name, experiment = _first_not_deleted(client, name)
    if not experiment:
        location = locations.for_new_experiment(store, artifacts)
        return str(client.create_experiment(name, location, tags))
    locations.settle(store, experiment, artifacts)
    for key, value in tags.items():
        guessed_by_the_ui = key == _KIND_TAG and "inferred" in experiment.tags.get(key, "")
        if key not in experiment.tags or guessed_by_the_ui:
            client.set_experiment_tag(experiment.experiment_id, key, value)
    return str(experiment.experiment_id)


def _first_not_deleted(client: Any, wanted: str) -> tuple[str, Any]:
    """A deleted experiment keeps its name, and restoring it would revive everyone's runs."""
    name, numbers = wanted, count(2)
    while (found := client.get_experiment_by_name(name)) and found.lifecycle_stage != "active":
        name = f"{wanted} ({next(numbers)})"
    if name != wanted:
        _log.warning("The experiment %r was deleted, so runs go to %r.", wanted, name)
    return name, found
