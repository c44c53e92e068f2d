"""Who spoke when, in NIST's RTTM format."""

import re
from collections.abc import Iterator
from pathlib import Path

from pgcc.results import Talkers


def lines(found: Talkers, file: str) -> Iterator[str]:
    """The recording goes by its file's stem, since tools split a line at any space."""
    name = "stdin" if file == "-" else re.sub(r"\s", "_", Path(file).stem)
    for start_s, end_s, talker in found.turns():
        times = f"{start_s:.3f} {end_s - start_s:.3f}"
        yield f"SPEAKER {name} 1 {times} <NA> <NA> talker{talker} <NA> <NA>\n"
