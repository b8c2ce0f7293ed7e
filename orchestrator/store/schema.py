"""The stored format: the tables of a run and their columns."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

FORMAT_VERSION = 1

Kind = Literal["text", "float", "int"]
Value = str | int | float
MISSING: Mapping[Kind, Value] = {"text": "", "float": math.nan, "int": 0}

FAILED = ("wrong", "build_failed", "crashed", "timeout")
STATUSES = ("ok", "skipped", *FAILED)

# A run also has one axis for each param and environment variable of its sweep.
NAMED_PREFIXES = ("param_", "env_")
AXES: Mapping[str, Kind] = {
    "kernel": "text",
    "variant": "text",
    "size": "int",
    "device": "text",
    "toolchain": "text",
    "flags": "text",
    "threads": "int",
    "ranks": "int",
    "target": "text",
    "region": "text",
}


def _columns(kind: Kind, names: str) -> dict[str, Kind]:
    return dict.fromkeys(names.split(), kind)


RESULTS: Mapping[str, Kind] = {
    **_columns("text", "status message verdict checked_against"),
    **_columns("float", "time time_lo time_hi ratio ratio_lo ratio_hi error gbps gflops item_rate"),
    **_columns("text", "item_unit node device_name code_hash measured_in ran_on occupancy_limit"),
    **_columns("int", "rounds calls throttled oversubscribed shared_cores"),
    **_columns("float", "measured_at gpu_clock_mhz energy context_switches cycles instructions cache_misses"),
    **_columns("float", "occupancy work_share startup_share imbalance_share serial_share late_wait_share"),
    **_columns("text", "entry point_id baseline_id point_key build_key"),
}

# Above this rate of involuntary context switches in a thread, other work was taking its core.
BUSY_SWITCHES_PER_SECOND = 50

# Tables of values that belong to one point. They lie flat, in the order of the points, and the
# column `<table>_count` says how many each point has.
SERIES: Mapping[str, Mapping[str, Kind]] = {
    "sample": {"sample_time": "float", "sample_round": "int"},
    "paired": {"paired_time": "float", "paired_round": "int"},
    "span": {"span_thread": "int", "span_start": "float", "span_end": "float", "span_kind": "text"},
}

# One row for each build. A point's `build_key` is its build's `build_id`.
BUILDS: Mapping[str, Kind] = _columns(
    "text", "build_id build_command build_compiler build_log build_evidence"
)

UNITS: Mapping[str, str] = {
    **dict.fromkeys(("time", "time_lo", "time_hi", "sample_time", "paired_time"), "s"),
    **dict.fromkeys(("span_start", "span_end"), "s"),
    "gbps": "GB/s",
    "gflops": "GFLOP/s",
    "gpu_clock_mhz": "MHz",
    "energy": "J",
    "measured_at": "seconds since 1970-01-01",
}


def is_sweep_name(name: str) -> bool:
    """Whether it can name a folder of the store."""
    return bool(re.fullmatch(r"\w[\w.+=,@ -]{0,99}", name)) and name != "zarr.json"


def is_axis(column: str) -> bool:
    return column in AXES or column.startswith(NAMED_PREFIXES)


def short_name(axis: str) -> str:
    """`BLOCK` for `param_BLOCK`."""
    return axis.partition("_")[2] if axis.startswith(NAMED_PREFIXES) else axis


def axes_among(columns: Iterable[object]) -> list[str]:
    """The axes among these names: the fixed ones in their order, then the others by name."""
    names = {str(column) for column in columns}
    return [name for name in AXES if name in names] + sorted(filter(is_axis, names - set(AXES)))


@dataclass(frozen=True)
class Row:
    """One point's record. Columns that it leaves out are stored as missing."""

    values: Mapping[str, Any]
    series: Mapping[str, Any] = field(default_factory=dict)  # column of SERIES -> sequence


@dataclass(frozen=True)
class BuildRow:
    build_id: str
    build_command: str = ""
    build_compiler: str = ""
    build_log: str = ""
    build_evidence: str = "{}"  # JSON
