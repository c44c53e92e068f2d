"""The file that ``--rttm`` names."""

from argparse import Namespace

from pgcc.cli.inputs import require_no_input
from pgcc.errors import require
from pgcc.output import rttm
from pgcc.results import Series, Talkers


class TurnsFile:
    """An earlier file stays until there is something to replace it with."""

    def __init__(self, options: Namespace, inputs: list[str]) -> None:
        self._path, self._mode = options.rttm, "w"
        path = self._path
        require(
            path.suffix.lower() == ".rttm", f"the name for --rttm must end in .rttm; got {path}"
        )
        require(path.parent.is_dir(), f"there is no folder {path.parent} for {path.name}")
        require_no_input(path, Namespace(**vars(options) | {"files": inputs}))

    def add(self, found: Series, file: str) -> None:
        assert isinstance(found, Talkers)
        with self._path.open(self._mode, encoding="utf-8", errors="backslashreplace") as out:
            out.writelines(rttm.lines(found, file))
        self._mode = "a"
