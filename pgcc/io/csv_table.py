"""CSV files as people type them and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from pgcc.errors import InputError, require

_DELIMITERS = ",;\t|"
# A column under one of these names would be ignored, though it is surely meant to count.
_LOOKALIKES = {
    "elevation": ("el", "elev"),
    "start": ("from", "begin", "onset"),
    "end": ("to", "stop", "until"),
}


@dataclass(frozen=True)
class Row:
    where: str  # its file and line, for messages
    cells: dict[str, str]
    delimiter: str

    def file(self, folder: Path) -> str:
        """The cell ``file``, which must name one from ``folder``, with forward slashes."""
        typed = self.cells.get("file", "")
        name = PureWindowsPath(typed).as_posix()  # takes either kind of slash
        require((folder / name).is_file(), f"{self.where}: there is no file {typed!r}")
        return name

    def number(self, column: str, low: float, high: float, default: float | None = None) -> float:
        """The cell's value. Only with a ``default`` may it be empty."""
        if not (cell := self.cells.get(column, "")) and default is not None:
            return default
        text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", cell).removesuffix("\N{DEGREE SIGN}")
        # In a file of commas, "1,234" may be either number.
        if self.delimiter != "," or not re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            text = text.replace(",", ".")
        try:
            if low <= (value := float(text)) <= high and math.isfinite(value):
                return value
        except ValueError:
            pass
        bounds = f"from {low:g}" + (f" to {high:g}" if math.isfinite(high) else " up")
        raise InputError(f"{self.where}: {column} must be a plain number {bounds}; got {cell!r}")


def _column_name(cell: str) -> str:
    """Both "Azimuth (deg)" and "azimuth_deg" are the latter."""
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower()))


def read_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the first line that names the ``required`` columns. Others are ignored."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8") from None
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
        for index, (_, cells) in enumerate(lines):
            if set(required) <= set(header := list(map(_column_name, cells))):
                _check_header(path, header, [*required, *optional])
                return [
                    _row(f"{path}, line {number}", header, cells, delimiter)
                    for number, cells in lines[index + 1 :]
                    if any(cells) and list(map(_column_name, cells)) != header
                ]
    raise InputError(f"{path} needs a line that names the columns {', '.join(required)}")


def _check_header(path: Path, header: list[str], columns: list[str]) -> None:
    for column in columns:
        if header.count(column) > 1:
            raise InputError(f"{path} has the column {column} twice")
        stem = column.partition("_")[0]
        stems = (stem, *_LOOKALIKES.get(stem, ()))
        alike = [name for name in header if name.partition("_")[0] in stems]
        if alike and column not in header:
            raise InputError(f"{path}: the column {alike[0]} must be {column}, in that unit")


def _row(where: str, header: list[str], cells: list[str], delimiter: str) -> Row:
    if any(cells[len(header) :]):
        raise InputError(f"{where}: more values than columns; is a comma a decimal point?")
    return Row(where, dict(zip(header, cells, strict=False)), delimiter)


def no_formula(value: object) -> object:
    """A cell to write. Text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value
