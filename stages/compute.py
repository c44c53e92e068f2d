"""Where a stage's tasks run. That changes no result, so no stage depends on this file."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import joblib
from pydantic import Field, field_validator

from pgcc.lab.common.settings import Settings
from stages.common.settings import StageSettings, about


class Compute(Settings):
    workers: int = Field(ge=-1, le=1024)
    dask_address: str | None

    @field_validator("workers")
    @classmethod
    def _some_workers(cls, workers: int) -> int:
        if workers == 0:
            raise ValueError("must be -1 or positive")
        return workers


class ComputeSettings(StageSettings):
    compute: Compute


@contextmanager
def workers() -> Iterator[None]:
    """Send `fan_out` to local processes, or to the Dask cluster that params.yaml names."""
    compute = ComputeSettings.load().compute
    with ExitStack() as stack:
        if compute.dask_address is None:
            stack.enter_context(joblib.parallel_config(n_jobs=compute.workers, max_nbytes=None))
        else:
            from pgcc.lab.parallel import cluster  # Dask is slow to import

            # After a task fails, results still on their way would each log a traceback.
            logging.getLogger("tornado.application").disabled = True
            with about("compute.dask_address"):
                stack.enter_context(cluster.connected(compute.dask_address))
        yield
