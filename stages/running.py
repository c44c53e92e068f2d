"""What every stage does around its work."""

import logging
import sys
from collections.abc import Callable

from pgcc.errors import InputError
from stages.params import Params, load


def run(stage: Callable[[Params], None], *, fans_out: bool = False) -> None:
    """Call ``stage`` with checked params. A refusal ends with its message, not a traceback."""
    log = logging.getLogger("pgcc")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        params = load()
        if not fans_out:
            return stage(params)
        from pgcc.lab.common import parallel

        with parallel.backend(params.compute.workers, params.compute.dask_address):
            stage(params)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
