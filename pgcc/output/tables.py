"""Results as CSV or JSON, written as they come."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, Literal, TextIO, TypeAlias

from pgcc.io.csv_table import no_formula
from pgcc.results import Series

Record: TypeAlias = Mapping[str, Any]
Form: TypeAlias = Literal["csv", "json array", "json lines"]

_DECIMALS = {"s": 4, "ms": 5, "deg": 2}  # by unit
_SHARE_DECIMALS = 4
_AZIMUTHS = ("azimuth_deg", "mirror_deg")


def rounded(record: Record) -> dict[str, Any]:
    """To the digits that mean something, with None for NaN."""

    def tidy(name: str, value: Any) -> Any:
        if not isinstance(value, float):
            return value
        if math.isnan(value):
            return None
        unit = "" if "within" in name else name.rpartition("_")[2]
        value = round(value, _DECIMALS.get(unit, _SHARE_DECIMALS)) + 0.0  # no "-0.0"
        return value % 360 if name in _AZIMUTHS else value

    return {name: tidy(name, value) for name, value in record.items()}


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"{value:.10g}" if isinstance(value, float) else no_formula(value)


def write_csv(records: Iterable[Record], out: TextIO, *, header: bool = True) -> None:
    writer = csv.writer(out, lineterminator="\n")
    quoting = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for index, record in enumerate(records):
        if header and not index:
            writer.writerow(record)
        has_return = "\r" in record.get("file", "")  # csv would leave it bare, to end the row
        (quoting if has_return else writer).writerow(map(_cell, rounded(record).values()))


def names_of(series: Series, *, summary: bool) -> list[str]:
    return series.summary_names() if summary else list(series.columns())


def rows_of(series: Series) -> Iterator[Record]:
    columns = series.columns()
    for values in zip(*(column.tolist() for column in columns.values()), strict=True):
        yield dict(zip(columns, values, strict=True))


class Table:
    """Rows that are written as they come. Closing it ends a JSON array, after an error too."""

    def __init__(self, out: TextIO, form: Form) -> None:
        self._out, self._form, self._started = out, form, False

    def write(self, records: Iterable[Record]) -> None:
        rest = iter(records)
        if (first := next(rest, None)) is None:
            return
        is_start, self._started = not self._started, True
        records = chain([first], rest)
        objects = (json.dumps(rounded(record)) for record in records)
        if self._form == "csv":
            write_csv(records, self._out, header=is_start)
        elif self._form == "json lines":
            self._out.write("\n".join(objects) + "\n")
        else:
            self._out.write(("[\n" if is_start else ",\n") + ",\n".join(objects))
        self._out.flush()

    def head_if_empty(self, names: Iterable[str]) -> None:
        """So that a table with no rows can still be read."""
        if not self._started and self._form != "json lines":
            print(",".join(names) if self._form == "csv" else "[]", file=self._out)

    def close(self) -> None:
        if self._form == "json array" and self._started:
            self._out.write("\n]\n")
        self._out.flush()


def write_by_file(
    by_file: Mapping[str, Record], overall: Record, out: TextIO, *, as_json: bool
) -> None:
    """A row a file, and one for them all."""
    records = [{"file": name, **record} for name, record in by_file.items()]
    if as_json:
        whole = {"files": list(map(rounded, records)), "overall": rounded(overall)}
        print(json.dumps(whole, indent=1), file=out)
    else:
        write_csv([*records, {"file": "overall", **overall}], out)
