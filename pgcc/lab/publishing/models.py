"""Logged models: one for each distinct file, whichever runs use it.

A logged model belongs to the experiment, so it outlives the run that stored it.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pgcc.errors import require
from pgcc.lab.common import storage
from pgcc.lab.publishing import description, packaging
from pgcc.models import runtime

_HASH_TAG = "sha256"


def log_model(client: Any, run: Any, name: str, file: Path, sha256: str) -> str:
    """The id of the model that holds this file. ``run`` is a run's info."""
    for model in client.search_logged_models([run.experiment_id], f"tags.{_HASH_TAG} = '{sha256}'"):
        # Its upload may have been cut off, or its files removed.
        if model.status == "READY" and client.list_logged_model_artifacts(model.model_id):
            return str(model.model_id)

    require(
        storage.sha256(file) == sha256,
        f"{file} is not the model that the report scored; run `dvc repro`",
    )
    card = runtime.load(file).card
    model_id: str = client.create_logged_model(
        run.experiment_id,
        name.replace("/", "-").replace(".", "_"),
        run.run_id,
        tags={_HASH_TAG: sha256, "mlflow.user": run.user_id},
        params={
            "kind": card.kind,
            "corpus": card.corpus,
            "sample_rate": str(card.sample_rate),
            "frame_length": str(card.frame_length),
            "spacing_range_m": str(list(card.spacing_range_m)),
        },
    ).model_id
    with TemporaryDirectory() as folder:
        packaging.write_model(file, Path(folder), model_id, run.run_id)
        client.log_model_artifacts(model_id, folder)
    text = description.of_model(name, model_id, card)
    client.set_logged_model_tags(model_id, {description.DESCRIPTION_TAG: text})
    client.finalize_logged_model(model_id, "READY")
    return model_id
