"""Google Benchmark's JSON as records."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from analysis.exchange.cells import to_seconds
from analysis.exchange.records import Imported, Record

_ARGUMENT = re.compile(r"(?:(.+):)?(-?\d+)")
_SETTING = re.compile(
    r"(?:repeats|iterations|min_time|min_warmup_time|threads):.*|(?:real|manual|process)_time"
)
_THREADS = re.compile(r"/threads:(\d+)$")
_OWN_CLOCK = re.compile(r"/(?:real|manual|process)_time(?:/|$)")
_RELEASE = re.compile(r"v?(1)\.(\d+)\.(\d+)")
_FRACTIONS = ("real_time", "bytes_per_second", "items_per_second")
# From the first release on, `real_time` is one thread's. Until the second, so are the rates.
_TIME_PER_THREAD, _TOTAL_RATES = (1, 9, 0), (1, 9, 5)


class _Benchmark(msgspec.Struct):
    name: str
    run_name: str = ""
    aggregate_name: str = ""
    real_time: float = 0
    time_unit: Literal["s", "ms", "us", "ns"] = "ns"
    threads: int = 0
    bytes_per_second: float | None = None
    items_per_second: float | None = None
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""


class _Report(msgspec.Struct):
    benchmarks: list[_Benchmark]
    context: dict[str, Any] = {}


def read_report(text: str) -> Imported:
    report = msgspec.convert(json.loads(text, object_pairs_hook=_without_counters), _Report)
    node = {"node": str(report.context.get("host_name", ""))}
    # Releases before 1.8.4 do not give their version.
    version = str(report.context.get("library_version", "v1.8.3"))
    known = _RELEASE.match(version)
    release = tuple(map(int, known.groups())) if known else _TOTAL_RATES
    names: dict[str, str] = {}
    records = []
    for entry in _measurements(report.benchmarks):
        name = entry.run_name or entry.name
        named = _THREADS.search(name)
        entry.threads = entry.threads or (int(named[1]) if named else 1)
        point = {**_coordinates(name), "threads": entry.threads}
        if names.setdefault(repr(point), name) != name:  # They differ only in a setting, such as real_time.
            point["variant"] = name
        records.append(Record({**point, **node, **_result(entry, release)}))
    notes = ["Times are `real_time`, and a benchmark's first argument is its size."]
    if any(record.values["threads"] > 1 for record in records):
        notes.append(
            "With threads, a time is the elapsed time over all threads' iterations, and a rate their sum."
        )
        if not known:
            notes.append(f"The library's version, '{version}', names no release, so the newest is assumed.")
    return Imported.of(records, notes)


def _without_counters(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object's own fields. Users' counters follow them, under any name, and are always fractions."""
    return {
        name: value for name, value in reversed(pairs) if name in _FRACTIONS or not isinstance(value, float)
    }


def _measurements(entries: list[_Benchmark]) -> Iterator[_Benchmark]:
    """The entries that count as rounds: the repetitions, or else a benchmark's median."""
    repeated = {entry.run_name for entry in entries if not entry.aggregate_name}
    for entry in entries:
        if not entry.aggregate_name or (entry.aggregate_name == "median" and entry.run_name not in repeated):
            yield entry


def _coordinates(name: str) -> dict[str, Any]:
    """The point that `kernel/variant/size/name:argument/setting` names. All but the kernel is optional."""
    kernel, *parts = (
        part for index, part in enumerate(name.split("/")) if not (index and _SETTING.fullmatch(part))
    )
    arguments = [match for part in parts if (match := _ARGUMENT.fullmatch(part))]
    point: dict[str, Any] = {
        "kernel": kernel,
        "variant": "/".join(p for p in parts if not _ARGUMENT.fullmatch(p)),
    }
    for position, match in enumerate(arguments):
        param = re.sub(r"\W", "_", match[1] or f"arg{position}")
        point[f"param_{param}" if position else "size"] = int(match[2])
    return point


def _result(entry: _Benchmark, release: tuple[int, ...]) -> dict[str, Any]:
    if entry.error_occurred:
        return {"status": "crashed", "message": entry.error_message}
    if entry.skipped or not 0 < entry.real_time < math.inf:
        return {"status": "skipped", "message": entry.skip_message or "no time"}
    is_old = release < _TIME_PER_THREAD
    is_total = release >= _TOTAL_RATES or (is_old and _OWN_CLOCK.search(entry.run_name or entry.name))
    scale = 1 if is_total else entry.threads
    items = entry.items_per_second
    return {
        "time": to_seconds(entry.real_time, entry.time_unit) / (1 if is_old else entry.threads),
        **({"gbps": scale * entry.bytes_per_second / 1e9} if entry.bytes_per_second else {}),
        **({"item_rate": scale * items, "item_unit": "item"} if items else {}),
    }
