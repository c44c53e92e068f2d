"""What every stage does around its work."""

import logging
import sys
from collections.abc import Callable

from pgcc.errors import InputError


def run(main: Callable[..., None]) -> None:
    """Call ``main`` with the command's arguments. A refusal ends with no traceback."""
    log = logging.getLogger("pgcc")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        main(*sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
