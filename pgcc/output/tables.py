"""Results as text, written as they come."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from pgcc.results import Series

_DECIMALS = {"s": 4, "ms": 5, "deg": 2}


def _cell(name: str, value: float, *, as_json: bool) -> str:
    if name == "active":
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if math.isnan(value):
        return "null" if as_json else ""
    value = round(value, _DECIMALS[name.rpartition("_")[2]]) + 0.0  # no "-0.0"
    return f"{value % 360 if name in ('azimuth_deg', 'mirror_deg') else value:.10g}"


def _line(row: Iterable[tuple[str, Any]], *, as_json: bool) -> str:
    if as_json:
        return (
            "{"
            + ", ".join(
                f"{json.dumps(name)}: {_cell(name, value, as_json=True)}" for name, value in row
            )
            + "}"
        )
    return ",".join(_cell(name, value, as_json=False) for name, value in row)


def _lines(part: Series, *, as_json: bool) -> Iterator[str]:
    columns = part.columns()
    for values in zip(*(column.tolist() for column in columns.values()), strict=True):
        yield _line(zip(columns, values, strict=True), as_json=as_json)


def write_frames(parts: Iterable[Series], out: TextIO, *, as_json: bool, live: bool) -> None:
    """CSV; or JSON, as one array for a file and one object a line for a live stream."""
    in_array, started = as_json and not live, False
    try:
        for part in filter(len, parts):
            lines = list(_lines(part, as_json=as_json))
            if in_array:
                out.write((",\n" if started else "[\n") + ",\n".join(lines))
            else:
                header = [] if started or as_json else [",".join(part.columns())]
                out.write("\n".join(header + lines) + "\n")
            started = True
            out.flush()
    finally:
        if in_array and started:
            out.write("\n]\n")


def write_summary(series: Series, out: TextIO, *, as_json: bool) -> None:
    summary = series.summary()
    if not as_json:
        print(",".join(summary), file=out)
    print(_line(summary.items(), as_json=as_json), file=out)
