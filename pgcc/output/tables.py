"""Results as CSV or JSON, written as they come."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO, TypeAlias

from pgcc.io.csv_table import no_formula
from pgcc.results import Series

Record: TypeAlias = Mapping[str, Any]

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
    for index, record in enumerate(records):
        if header and not index:
            writer.writerow(record)
        writer.writerow(map(_cell, rounded(record).values()))


def _records(part: Series) -> Iterator[Record]:
    columns = part.columns()
    for values in zip(*(column.tolist() for column in columns.values()), strict=True):
        yield dict(zip(columns, values, strict=True))


def write_frames(parts: Iterable[Series], out: TextIO, *, as_json: bool, live: bool) -> None:
    """CSV; or JSON, as one array for a file and one object a line for a live stream."""
    in_array, started = as_json and not live, False
    try:
        for part in filter(len, parts):
            objects = (json.dumps(rounded(record)) for record in _records(part))
            if in_array:
                out.write((",\n" if started else "[\n") + ",\n".join(objects))
            elif as_json:
                out.write("\n".join(objects) + "\n")
            else:
                write_csv(_records(part), out, header=not started)
            started = True
            out.flush()
    finally:
        if in_array and started:
            out.write("\n]\n")


def write_summary(series: Series, out: TextIO, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(rounded(series.summary())), file=out)
    else:
        write_csv([series.summary()], out)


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
