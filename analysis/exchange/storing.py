"""Imported records become a run: those at the same coordinates are the rounds of one point."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
from msgspec.structs import asdict

from analysis.exchange.coded import Coded, refined
from analysis.exchange.records import Imported
from orchestrator.model.points import point_ids
from orchestrator.model.rows import OPTIONAL_AXES, Axes
from orchestrator.model.text import axis_text
from orchestrator.statistics.intervals import median_interval
from orchestrator.store import schema
from orchestrator.store.writer import RunWriter, storable

_DEFAULTS = {**asdict(Axes()), "status": "ok", "checked_against": "unchecked"}
_RATES = ("gbps", "gflops", "item_rate")
_TIMINGS = ("time", "time_lo", "time_hi", "ratio", "ratio_lo", "ratio_hi", *_RATES)
_ORDERED_AXES = ("kernel", "variant", "device", "toolchain", "flags", "target")
_DTYPES: Mapping[str, type] = {"text": object, "float": float, "int": np.int64}
_FAILED, _TIMED, _SKIPPED = range(3)  # A point takes its values from its first record of the lowest rank.


def store_records(writer: RunWriter, imported: Imported) -> None:
    named = imported.extra_axes()
    kinds = {**schema.AXES, **named, **schema.RESULTS}
    columns = {name: column for name, column in imported.columns.items() if name in kinds}
    columns |= {name: columns[name].map(axis_text) for name in named if named[name] == "text"}
    columns |= {
        name: column.map(hide) for name, column in columns.items() if (hide := writer.secrets.of_column(name))
    }
    absent = Coded.constant(None, len(imported))
    for name, default in {**_DEFAULTS, "kernel": writer.sweep}.items():
        columns[name] = columns.get(name, absent).filled(default)
    axes = schema.axes_among(columns)
    points = _point_numbers([columns[axis] for axis in axes])
    ranks = columns["status"].map(_rank).array(int)
    first = _first_records(points, ranks)
    # The records that are rounds, in the order of their points.
    timed = np.flatnonzero((ranks == _TIMED) & (ranks[first] == _TIMED)[points])
    timed = timed[np.argsort(points[timed], kind="stable")]
    rounds = np.bincount(points[timed], minlength=len(first))
    times = columns["time"].array(float)[timed]

    rows = {name: _array(column.take(first), kinds[name]) for name, column in columns.items()}
    rows |= _timings(rows, rounds, times)
    rows |= _samples(rounds, times, [imported.samples[i] for i in timed.tolist()] if imported.samples else [])
    rows["measured_in"] = Coded.constant(writer.name, len(first)).array()
    ids = np.array(point_ids({axis: columns[axis].take(first).array().tolist() for axis in axes}), object)
    rows["point_id"] = np.where(rows["point_id"] == "", ids, rows["point_id"]) if "point_id" in rows else ids
    writer.record.planned = len(first)
    ordered = [*_ORDERED_AXES, *(axis for axis in OPTIONAL_AXES if axis in named)]
    writer.record.axis_values = {axis: list(dict.fromkeys(rows[axis].tolist())) for axis in ordered}
    writer.append_columns({name: row for name, row in rows.items() if row.dtype != object or any(row)})
    writer.close()


def _rank(status: str) -> int:
    return _FAILED if status in schema.FAILED else _TIMED if status == "ok" else _SKIPPED


def _point_numbers(axes: Sequence[Coded]) -> np.ndarray:
    """For each record, its point. Points are numbered in the order of the file."""
    groups = reduce(refined, (axis.merged() for axis in axes), np.zeros(len(axes[0]), np.int64))
    _, starts = np.unique(groups, return_index=True)
    return np.asarray(starts.argsort().argsort()[groups])


def _first_records(points: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    order = np.lexsort((ranks, points))
    return np.asarray(order[np.flatnonzero(np.diff(points[order], prepend=-1))])


def _array(column: Coded, kind: schema.ColumnType) -> np.ndarray:
    if kind == "text":
        return column.map(lambda value: storable(value, kind)).array()
    return column.filled(schema.MISSING[kind]).array(_DTYPES[kind])


def _timings(rows: Mapping[str, np.ndarray], rounds: np.ndarray, times: np.ndarray) -> dict[str, np.ndarray]:
    """A point's interval is the source's or that of its repeats, and never made up."""
    names = (name for name in _TIMINGS if name in rows or name.startswith("time"))
    given = {name: rows.get(name, np.full(len(rounds), np.nan)) for name in names}
    found = {name: np.where(rounds == 1, values, np.nan) for name, values in given.items()}
    holds_time = (found["time_lo"] <= found["time"]) & (found["time"] <= found["time_hi"])
    found["time_lo"][~holds_time] = found["time_hi"][~holds_time] = np.nan
    repeated, ends, listed = rounds > 1, rounds.cumsum(), times.tolist()
    spans = zip((ends - rounds)[repeated].tolist(), ends[repeated].tolist(), strict=True)
    medians = [median_interval(listed[start:end]) for start, end in spans]
    for name, part in (("time", "estimate"), ("time_lo", "lo"), ("time_hi", "hi")):
        found[name][repeated] = [getattr(median, part) for median in medians]
    for name in given.keys() & _RATES:
        found[name][repeated] = (given[name] * given["time"] / found["time"])[repeated]
    stated = rows.get("rounds", np.zeros_like(rounds))
    found["rounds"] = np.where(repeated | (stated == 0), rounds, stated)
    if "verdict" in rows:
        found["verdict"] = np.where(repeated, "", rows["verdict"])
    return found


def _samples(rounds: np.ndarray, times: np.ndarray, calls: Sequence[Sequence[float]]) -> dict[str, Any]:
    """A round's samples are its calls if the source has them, or else its time if the point has several."""
    points = np.repeat(np.arange(len(rounds)), rounds)
    call_counts = np.array(list(map(len, calls)) or np.zeros(len(times)), np.int64)
    counts = np.maximum(call_counts, rounds[points] > 1)
    values = np.repeat(times, counts)
    values[np.repeat(call_counts > 0, counts)] = list(chain.from_iterable(calls))
    numbers = np.arange(len(times)) - (rounds.cumsum() - rounds)[points]
    return {
        "sample_time": values,
        "sample_round": np.repeat(numbers, counts),
        "sample_count": np.bincount(points, counts, len(rounds)).astype(np.int64),
    }
