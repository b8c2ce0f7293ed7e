"""The stored format: the tables of a run and their columns."""

import math
import re
import typing
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Literal

from orchestrator.errors import INTERNAL_ERROR
from orchestrator.model.observations import STANDARD_OBSERVATIONS
from orchestrator.model.rows import NAMED_PREFIXES, Axes, BuildRow, Row, is_extra_axis
from orchestrator.statistics.quantities import PEAK_MEMORY, PROCESS_TIME, TIME

FORMAT_VERSION = 1

ColumnType = Literal["text", "float", "int"]
Columns = Mapping[str, ColumnType]
Value = str | int | float

MISSING: Mapping[ColumnType, Value] = {"text": "", "float": math.nan, "int": 0}
FAILED = ("wrong", "build_failed", "crashed", "timeout", INTERNAL_ERROR)
STATUSES = ("ok", "skipped", *FAILED)
_LONGEST_FILE_NAME = 255
_COLUMN_TYPES: Mapping[object, ColumnType] = {str: "text", float: "float", int: "int"}


def point_columns(*records: type) -> dict[str, ColumnType]:
    """The fields of these types that hold one value."""
    hints = (hint for record in records for hint in typing.get_type_hints(record).items())
    return {name: _COLUMN_TYPES[hint] for name, hint in hints if hint in _COLUMN_TYPES}


def series_columns(*records: type) -> dict[str, dict[str, ColumnType]]:
    """The fields of these types that hold a sequence, by table."""
    tables: dict[str, dict[str, ColumnType]] = {}
    for name, hint in (hint for record in records for hint in typing.get_type_hints(record).items()):
        if len(items := typing.get_args(hint)) == 1:
            tables.setdefault(name.partition("_")[0], {})[name] = _COLUMN_TYPES[items[0]]
    return tables


AXES: Columns = point_columns(Axes)
RESULTS: Columns = {n: t for n, t in point_columns(Row, *STANDARD_OBSERVATIONS).items() if n not in AXES}
# Tables of values that belong to one point. They lie flat, in the order of the points, and the
# column `<table>_count` says how many each point has.
SERIES: Mapping[str, Columns] = series_columns(Row, *STANDARD_OBSERVATIONS)
BUILDS: Columns = point_columns(BuildRow)
# What only a row that is `ok` has, besides its metrics.
MEASURED = (*TIME.columns, *PEAK_MEMORY.columns, PROCESS_TIME, "gbps", "gflops", "item_rate")
# What a later measurement in the same run can change in a stored row, again besides its metrics.
CORRECTABLE = (
    *("status", "message", "verdict", "verdict_note", "error", "point_key", "code_key"),
    *("ratio", "ratio_lo", "ratio_hi", *MEASURED),
)

UNITS: Mapping[str, str] = {
    **dict.fromkeys(("time", "time_lo", "time_hi", "sample_time", "paired_time"), "s"),
    **dict.fromkeys(
        ("span_start", "span_end", "process_time", "build_time", "launch_time", "launched_time"), "s"
    ),
    **dict.fromkeys(("peak_memory", "peak_memory_lo", "peak_memory_hi", "code_size"), "B"),
    "array_bytes": "B",
    "gbps": "GB/s",
    "gflops": "GFLOP/s",
    "gpu_clock_mhz": "MHz",
    "energy": "J",
    "measured_at": "seconds since 1970-01-01",
}


def is_sweep_name(name: str) -> bool:
    """Whether it can name a folder of the store."""
    letters = "".join(c for c in name if not unicodedata.category(c).startswith("M"))  # without accents
    is_plain = re.fullmatch(r"\w[\w.+=,@ -]{0,99}", letters) and name != "zarr.json"
    return bool(is_plain) and len(name.encode()) <= _LONGEST_FILE_NAME


def composed_name(name: str) -> str:
    """The one spelling of a name whose accents can be typed with their letters or after them."""
    return unicodedata.normalize("NFC", name)


def is_axis(column: str) -> bool:
    return column in AXES or is_extra_axis(column)


def short_name(axis: str) -> str:
    """`BLOCK` for `param_BLOCK`."""
    return axis.partition("_")[2] if axis.startswith(NAMED_PREFIXES) else axis


def axes_among(columns: Iterable[object]) -> list[str]:
    """The axes among these names: the fixed ones in their order, then the others by name."""
    names = {str(column) for column in columns}
    return [name for name in AXES if name in names] + sorted(filter(is_axis, names - set(AXES)))
