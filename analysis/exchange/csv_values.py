"""A CSV cell as the value of one of the store's columns. A ValueError says what is wrong with it."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from analysis.exchange import cells
from orchestrator.store.schema import AXES, RESULTS

TIMES = ("time", "time_lo", "time_hi")
_LARGEST_COUNT = 2**63


def column_kind(name: str, column: Sequence[str], decimal: str) -> str:
    if name.startswith("param_"):
        numeric = all(cells.parse_number(cell, decimal) is not None for cell in column if cell.strip())
        return "float" if numeric else "text"
    return AXES.get(name) or RESULTS.get(name, "text")


def cell_value(cell: str, name: str, kind: str, decimal: str, unit: str) -> Any:
    if kind == "text":
        return cells.unguarded(cell)
    if kind == "int" and (name in AXES or cell.strip()):
        return _count(cell, decimal)
    if cells.is_missing(cell):
        return None
    if name == "measured_at":
        return _timestamp(cell)
    text, own_unit = cells.split_unit(cell) if name in TIMES else (cell, None)
    number = math.inf if text == "inf" and name == "error" else cells.parse_number(text, decimal)
    if number is None:
        raise ValueError("is not a number")
    if name not in TIMES:
        return float(number)
    if not (unit := own_unit or unit):
        raise ValueError("has no unit, although other times have")
    return cells.to_seconds(number, unit)


def _count(cell: str, decimal: str) -> int:
    """Reads a count.

    A count is whole, so 1,024 and 1.024 can only be 1024. 1.000 is read by the file's decimal mark.
    """
    for mark in (decimal, "," if decimal == "." else "."):
        number = cells.parse_number(cell, mark)
        if number is not None and 0 <= number < _LARGEST_COUNT and number == int(number):
            return int(number)
    raise ValueError("is not a whole number")


def _timestamp(cell: str) -> float:
    try:
        moment = datetime.fromisoformat(cell.strip())
    except ValueError as error:
        raise ValueError("is not an ISO date; --ignore leaves the column out") from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
