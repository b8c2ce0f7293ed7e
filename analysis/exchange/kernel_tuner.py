"""A Kernel Tuner cache as records."""

import json
import math
from typing import Any

import msgspec

from analysis.exchange.cells import to_seconds
from analysis.exchange.records import Imported, Record
from orchestrator.model.validation import scalar

_STATUS_OF_ERROR = {
    "InvalidConfig": "skipped",
    "CompilationFailedConfig": "build_failed",
    "RuntimeFailedConfig": "crashed",
    "ErrorConfig": "crashed",
}


class _Cache(msgspec.Struct):
    kernel_name: str
    tune_params_keys: list[str]
    cache: dict[str, dict[str, Any]]
    device_name: str = ""
    problem_size: Any = None


def read_cache(text: str) -> Imported:
    document, notes = _parsed(text)
    cache = msgspec.convert(document, _Cache)
    extents = cache.problem_size if isinstance(cache.problem_size, list) else [cache.problem_size]
    numbers = [_number(extent) for extent in extents]
    size = int(math.prod(n if not isinstance(n, str) and n % 1 == 0 else 0 for n in numbers))
    if len(extents) > 1 or not size:
        notes.append(f"The problem size {cache.problem_size} is stored as the size {size}.")
    shared = {"kernel": cache.kernel_name, "size": size, "device_name": cache.device_name}
    records = [_record(entry, cache.tune_params_keys, shared) for entry in cache.cache.values()]
    return Imported.of(records, notes)


def _parsed(text: str) -> tuple[Any, list[str]]:
    try:
        return json.loads(text), []
    except json.JSONDecodeError:
        # An interrupted tuning leaves its last two braces out.
        return json.loads(text.rstrip().removesuffix(",") + "}}"), ["The tuning had not finished."]


def _record(entry: dict[str, Any], params: list[str], shared: dict[str, Any]) -> Record:
    values = shared | {f"param_{name}": _setting(entry[name]) for name in params}
    error = next(
        (value for value in entry.values() if isinstance(value, str) and value in _STATUS_OF_ERROR), None
    )
    time = _number(entry.get("time"))
    # Early releases mark a failure with a huge time.
    if error or isinstance(time, str) or not 0 < time < 1e20:
        return Record(
            values | {"status": _STATUS_OF_ERROR.get(error or "", "crashed"), "message": error or "no time"}
        )
    calls = msgspec.convert(entry.get("times", []), list[float], strict=False)
    samples = [to_seconds(call, "ms") for call in calls]
    return Record(values | {"time": to_seconds(time, "ms")}, samples)


def _number(value: Any) -> float | str:
    """Also one that is written as text. Anything else stays text."""
    return scalar(_setting(value))


def _setting(value: Any) -> float | str:
    return value if type(value) in (int, float) else str(value)
