"""What an importer hands over, and how it becomes a run."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict

from orchestrator.errors import ConfigError
from orchestrator.model.points import Point
from orchestrator.model.rows import Axes, Row
from orchestrator.model.text import axis_text
from orchestrator.statistics.intervals import median_interval
from orchestrator.store import schema
from orchestrator.store.writer import RunWriter

_DEFAULTS = {**asdict(Axes()), "status": "ok", "checked_against": "unchecked"}
_RATES = ("gbps", "gflops", "item_rate")
_TIMINGS = ("time", "time_lo", "time_hi", "ratio", "ratio_lo", "ratio_hi", *_RATES)
_ORDERED_AXES = ("kernel", "variant", "device", "toolchain", "flags", "target")


@dataclass(frozen=True)
class Record:
    """One measurement under the store's column names, in seconds. Records at one point are its rounds."""

    values: Mapping[str, Any]
    samples: Sequence[float] = ()  # The calls inside this round, if the source has them.


@dataclass(frozen=True)
class Imported:
    records: Sequence[Record]
    notes: Sequence[str] = field(default_factory=list)


def extra_axes(records: Iterable[Record]) -> dict[str, schema.ColumnType]:
    kinds: dict[str, schema.ColumnType] = {}
    for record in records:
        for name, value in record.values.items():
            if schema.is_axis(name) and name not in schema.AXES and kinds.get(name) != "text":
                kinds[name] = "text" if isinstance(value, str) else "float"
    for name in kinds:
        if not name.replace("_", "").isalnum():
            raise ConfigError(f"'{name}' cannot name an axis: use letters, digits and underscores.")
    return kinds


def store_records(writer: RunWriter, records: Sequence[Record]) -> None:
    texts = [name for name, kind in extra_axes(records).items() if kind == "text"]
    points: dict[tuple[tuple[str, str], ...], list[Record]] = {}
    for record in records:
        values = {**_DEFAULTS, "kernel": writer.sweep, **record.values}
        values |= {name: axis_text(values.get(name)) for name in texts}
        axes = ((name, axis_text(values[name])) for name in schema.axes_among(values))
        points.setdefault(tuple(axis for axis in axes if axis[1]), []).append(Record(values, record.samples))
    rows = [_row(rounds, writer.name) for rounds in points.values()]
    order = {axis: list(dict.fromkeys(getattr(row, axis) for row in rows)) for axis in _ORDERED_AXES}
    writer.record.planned, writer.record.axis_values = len(rows), order
    writer.append(rows)
    writer.close()


def _row(rounds: Sequence[Record], run_name: str) -> Row:
    """One point's rounds as a row. Its interval is the source's or that of the repeats, and never made up."""
    failed = [record for record in rounds if record.values["status"] in schema.FAILED]
    timed = [record for record in rounds if record.values["status"] == "ok"]
    first = (failed or timed or rounds)[0].values
    values = {"point_id": Point.from_coordinates(first).id, **first, "measured_in": run_name}
    if failed or not timed:
        return Row.from_columns({**values, **dict.fromkeys(_TIMINGS)})
    if len(timed) > 1:
        time = median_interval(record.values["time"] for record in timed)
        rates = {n: values[n] * values["time"] / time.estimate for n in _RATES if n in values}
        values |= dict.fromkeys((*_TIMINGS, "verdict")) | rates | {"rounds": len(timed)}
        values |= {"time": time.estimate, "time_lo": time.lo, "time_hi": time.hi}
    elif not values.get("time_lo", math.nan) <= values["time"] <= values.get("time_hi", math.nan):
        values |= {"time_lo": None, "time_hi": None}
    samples = [record.samples or ([record.values["time"]] if len(timed) > 1 else []) for record in timed]
    series = {
        "sample_time": [time for times in samples for time in times],
        "sample_round": [number for number, times in enumerate(samples) for _ in times],
    }
    return Row.from_columns({"rounds": 1, **values, **series})
