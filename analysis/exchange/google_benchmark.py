"""Google Benchmark's JSON as records."""

import json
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


class _Benchmark(msgspec.Struct):
    name: str
    run_name: str = ""
    aggregate_name: str = ""
    real_time: float = 0
    time_unit: Literal["s", "ms", "us", "ns"] = "ns"
    threads: int = 1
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
    report = msgspec.convert(json.loads(text), _Report)
    node = {"node": str(report.context.get("host_name", ""))}
    names: dict[str, str] = {}
    records = []
    for entry in _measurements(report.benchmarks):
        name = entry.run_name or entry.name
        point = {**_coordinates(name), "threads": entry.threads}
        if names.setdefault(repr(point), name) != name:  # They differ only in a setting, such as real_time.
            point["variant"] = name
        records.append(Record({**point, **node, **_result(entry)}))
    return Imported(records, ["Times are `real_time`, and a benchmark's first argument is its size."])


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


def _result(entry: _Benchmark) -> dict[str, Any]:
    if entry.error_occurred:
        return {"status": "crashed", "message": entry.error_message}
    if entry.skipped or not entry.real_time > 0:
        return {"status": "skipped", "message": entry.skip_message or "no time"}
    return {
        "time": to_seconds(entry.real_time, entry.time_unit),
        **({"gbps": entry.bytes_per_second / 1e9} if entry.bytes_per_second else {}),
        **({"item_rate": entry.items_per_second, "item_unit": "item"} if entry.items_per_second else {}),
    }
