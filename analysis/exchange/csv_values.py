"""CSV cells as the values of one of the store's columns. A ValueError says what is wrong with a cell."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from analysis.exchange import cells
from orchestrator.store.schema import AXES, RESULTS

TIMES = ("time", "time_lo", "time_hi")
_LARGEST_COUNT = 2**63
_PLAIN_COUNT = re.compile(r"[01]{1,18}")
_PLAIN_NUMBER = re.compile(r"-?[01]{1,20}((?P<mark>[.,])[01]{1,30})?(?P<exponent>[eE][-+]?[01]{1,2})?")


def column_kind(name: str, column: Sequence[str], decimal: str) -> str:
    if name.startswith("param_"):
        shapes = filter(str.strip, set(cells.shapes(column)))
        return "float" if all(cells.parse_number(shape, decimal) is not None for shape in shapes) else "text"
    return AXES.get(name) or RESULTS.get(name, "text")


def cell_values(column: Sequence[str], name: str, kind: str, decimal: str, unit: str) -> Iterator[Any]:
    if kind == "text":
        return map(cells.unguarded, column)
    shapes = cells.shapes(column)
    careful = partial(_value, name=name, kind=kind, decimal=decimal, unit=unit)
    readers = {shape: _quick_reader(shape, name, kind, decimal, unit) or careful for shape in set(shapes)}
    return map(operator.call, map(readers.__getitem__, shapes), column)


def _quick_reader(shape: str, name: str, kind: str, decimal: str, unit: str) -> Callable[[str], Any] | None:
    """What gives the same as `_value`, ten times sooner, if cells of this shape are plain numbers."""
    if kind == "int":
        return int if _PLAIN_COUNT.fullmatch(shape) else None
    number, own_unit = cells.split_unit(shape) if name in TIMES else (shape, "s")
    scale = cells.SECONDS_PER.get(own_unit or unit, "")
    plain = _PLAIN_NUMBER.fullmatch(number)
    if name == "measured_at" or not plain or plain["mark"] not in (None, decimal) or shape != shape.lstrip():
        return None
    if scale == "1" or (scale.startswith("1e") and not plain["exponent"]):
        end, exponent = len(number), scale[1:]
        if number != shape or plain["mark"] == ",":
            return lambda cell: float(cell[:end].replace(",", ".") + exponent)
        return (lambda cell: float(cell + exponent)) if exponent else float
    return None


def _value(cell: str, name: str, kind: str, decimal: str, unit: str) -> Any:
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
