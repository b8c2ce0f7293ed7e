"""One cell of a spreadsheet: text that must stay text, and numbers as people write them."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

SECONDS_PER = {"s": "1", "ms": "1e-3", "us": "1e-6", "ns": "1e-9", "min": "60", "h": "3600"}
_SPELLINGS = {
    "s": "s sec second",
    "ms": "ms msec millisecond",
    "us": "us μs usec μsec microsecond",
    "ns": "ns nsec nanosecond",
    "min": "min minute",
    "h": "h hour",
}
_UNIT_OF = {
    word + plural: unit
    for unit, words in _SPELLINGS.items()
    for word in words.split()
    for plural in ("", "s")
}
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_KEPT_ZERO = "\x01"
_SHAPE_OF = str.maketrans(f"0123456789{_KEPT_ZERO}", "11111111110")
_LONGEST_NUMBER = 100

# A formula, something that a spreadsheet would read as a number or a date, or spaces that it would lose.
_NEEDS_GUARD = re.compile(r"^[=+\-@'\s.\d]|\s$")


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping} '’_\u00a0\u202f]\d{{3}})+|\d+"
    return re.compile(
        rf"([+-]?)(?=[{decimal}]?\d)({whole})?(?:[{decimal}](\d*))?(e[+-]?\d{{1,3}})?", re.I | re.A
    )


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def guarded(text: str) -> str:
    """The text as a cell. A leading apostrophe keeps one such as -O2 as text in a spreadsheet."""
    return f"'{text}" if _NEEDS_GUARD.search(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.search(cell[1:]) else cell.strip()


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def parse_number(cell: str, decimal: str) -> Decimal | None:
    text = cell.strip().replace("−", "-")
    if len(text) > _LONGEST_NUMBER or not (match := _NUMBERS[decimal].fullmatch(text)):
        return None
    sign, whole, fraction, exponent = match.groups(default="")
    return Decimal(f"{sign}0{''.join(filter(str.isdecimal, whole))}.{fraction}{exponent}")


def shapes(cells: Sequence[str]) -> list[str]:
    """The cells with 1 for each digit but a leading zero. All cells of one shape are read in the same way."""
    text = "\0".join(["", *cells])
    for before in "\0+-−":
        text = text.replace(f"{before}0", before + _KEPT_ZERO)
    return text.translate(_SHAPE_OF).split("\0")[1:]


def possible_decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks under which every number among these cells can be read."""
    readings = ({mark for mark in _NUMBERS if parse_number(cell, mark) is not None} for cell in cells)
    return set(_NUMBERS).intersection(*filter(None, readings))


def time_unit(word: str) -> str | None:
    return _UNIT_OF.get(word.strip().casefold())


def split_unit(cell: str) -> tuple[str, str | None]:
    """Splits a cell such as `1.5 ms` into the number's text and its unit."""
    match = re.fullmatch(r"(.*\d)\s*([^\W\d]+)", cell.strip())
    unit = time_unit(match[2]) if match else None
    return (match[1], unit) if match and unit else (cell, None)


def to_seconds(value: Decimal | float, unit: str) -> float:
    """Converts a time in decimal arithmetic, so that 1.1 ms is 0.0011 s and not a neighbour of it."""
    return float(Decimal(str(value)) * Decimal(SECONDS_PER[unit])) if math.isfinite(value) else math.nan
