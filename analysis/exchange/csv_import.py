"""A spreadsheet's CSV as records."""

import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from analysis.exchange import cells
from analysis.exchange.csv_layout import Header, Layout, read_layout
from analysis.exchange.records import Imported, Record
from orchestrator.errors import ConfigError, suggest
from orchestrator.store.schema import AXES, RESULTS, STATUSES, is_axis

_TIMES = ("time", "time_lo", "time_hi")
# A later sweep must never reuse an imported row as if it had measured it.
_NOT_KEPT = ("point_key", "build_key", "measured_in")
_REPEAT_COUNTERS = (
    "rep",
    "repeat",
    "repetition",
    "trial",
    "run",
    "round",
    "sample",
    "iteration",
    "index",
    "id",
)
_REMARKS = ("note", "notes", "comment", "comments", "date", "timestamp")
_LARGEST_COUNT = 2**63


@dataclass(frozen=True)
class CsvOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # Header -> the store's name; empty to ignore.
    unit: str | None = None
    decimal: str | None = None


def read_csv(text: str, options: CsvOptions) -> Imported:
    renamed = {header.strip().casefold(): name for header, name in options.columns.items()}
    layout = read_layout(text, renamed)
    names, notes = _column_names(layout, renamed)
    decimal = options.decimal or _decimal_mark(layout)
    rows: dict[int, dict[str, Any]] = {line: {} for line in layout.rows}
    for position, name in names.items():
        header = layout.headers[position]
        column = {line: row[position] for line, row in layout.rows.items()}
        kind = _kind(name, list(column.values()), decimal)
        unit = _unit(header, layout, options) if name in _TIMES else ""
        for line, cell in column.items():
            try:
                if (value := _value(cell, name, kind, decimal, unit)) is not None:
                    rows[line][name] = value
            except ValueError as error:
                raise ConfigError(f"Line {line}: {header.text} is '{cell}', which {error}.") from error
    if not (options.unit or _time_header(layout).unit or any(_time_cells(layout, units=True))):
        notes.append("Times are taken as seconds; --unit says otherwise.")
    records = [_record(line, values) for line, values in rows.items()]
    return Imported(records, [*layout.notes, *notes, *_near_duplicates(records)])


def _near_duplicates(records: Sequence[Record]) -> Iterator[str]:
    for axis in ("kernel", "variant", "device", "toolchain", "target", "region"):
        spellings: dict[str, str] = {}
        for text in dict.fromkeys(record.values.get(axis, "") for record in records):
            first = spellings.setdefault(unicodedata.normalize("NFKC", text).casefold().rstrip("."), text)
            if first != text:
                yield f"'{first}' and '{text}' look alike, but are kept as two values of {axis}."


def _column_names(layout: Layout, renamed: Mapping[str, str]) -> tuple[dict[int, str], list[str]]:
    """By position. A column of no known name is a param if it tells rows apart; else it is left out."""
    names = {i: header.name for i, header in enumerate(layout.headers) if header.name not in ("", *_NOT_KEPT)}
    axes = [position for position, name in names.items() if is_axis(name)]
    notes = []
    for position, header in enumerate(layout.headers):
        if header.name or header.param == "param_" or header.text.casefold() in renamed:
            continue
        is_candidate = header.text.casefold() not in (*_REPEAT_COUNTERS, *_REMARKS)
        is_size = header.text.casefold() == "n" and "size" not in names.values()
        if is_size or (is_candidate and _distinct(layout, [*axes, position]) > _distinct(layout, axes)):
            names[position] = "size" if is_size else header.param
            axes.append(position)
            notes.append(f"Column '{header.text}' is the axis {names[position]}; --ignore leaves it out.")
        else:
            notes.append(
                f"Column '{header.text}' is left out; --column '{header.param}={header.text}' keeps it."
            )
    if "size" not in names.values():
        notes.append("No column is called `size`, so every size is 0; --column size=HEADER names one.")
    return names, notes


def _distinct(layout: Layout, positions: Sequence[int]) -> int:
    return len({tuple(row[position].strip() for position in positions) for row in layout.rows.values()})


def _time_header(layout: Layout) -> Header:
    return next(header for header in layout.headers if header.name == "time")


def _time_cells(layout: Layout, *, units: bool = False) -> list[str]:
    position = layout.headers.index(_time_header(layout))
    return [cells.split_unit(row[position])[units] or "" for row in layout.rows.values()]


def _decimal_mark(layout: Layout) -> str:
    times = _time_cells(layout)
    marks = cells.possible_decimal_marks(times)
    if len(marks) == 1:
        return marks.pop()
    doubtful = [
        (line, time)
        for line, time in zip(layout.rows, times, strict=True)
        if cells.parse_number(time, ".") != cells.parse_number(time, ",")
    ]
    if not marks:
        raise ConfigError("Some times have a decimal point and others a decimal comma. Make them alike.")
    if not doubtful:
        others = cells.possible_decimal_marks(cell for row in layout.rows.values() for cell in row)
        return "," if others == {","} and layout.separator != "," else "."
    if layout.separator == "," and not any("," in time for _, time in doubtful):
        return "."
    line, time = doubtful[0]
    raise ConfigError(f"Line {line}: the time '{time}' is ambiguous. Give --decimal . or --decimal ,")


def _unit(header: Header, layout: Layout, options: CsvOptions) -> str:
    written = header.unit or _time_header(layout).unit
    unit = cells.time_unit(written)
    if unit and options.unit not in (None, unit):
        raise ConfigError(f"Column '{header.text}' is in {unit}, but --unit says {options.unit}.")
    if written and not (unit or options.unit):
        raise ConfigError(
            f"The unit of '{header.text}' is unknown. Give --unit: {', '.join(cells.SECONDS_PER)}."
        )
    return unit or options.unit or ("" if any(_time_cells(layout, units=True)) else "s")


def _kind(name: str, column: Sequence[str], decimal: str) -> str:
    if name.startswith("param_"):
        numeric = all(cells.parse_number(cell, decimal) is not None for cell in column if cell.strip())
        return "float" if numeric else "text"
    return AXES.get(name) or RESULTS.get(name, "text")


def _value(cell: str, name: str, kind: str, decimal: str, unit: str) -> Any:
    if kind == "text":
        return cells.unguarded(cell)
    if kind == "int" and (name in AXES or cell.strip()):
        return _count(cell, decimal)
    if cells.is_missing(cell):
        return None
    if name == "measured_at":
        return _timestamp(cell)
    text, own_unit = cells.split_unit(cell) if name in _TIMES else (cell, None)
    number = math.inf if text == "inf" and name == "error" else cells.parse_number(text, decimal)
    if number is None:
        raise ValueError("is not a number")
    if name not in _TIMES:
        return float(number)
    if not (unit := own_unit or unit):
        raise ValueError("has no unit, although other times have")
    return cells.to_seconds(number, unit)


def _count(cell: str, decimal: str) -> int:
    """A count is whole, so 1,024 and 1.024 can only be 1024. 1.000 is read by the file's decimal mark."""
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


def _record(line: int, values: dict[str, Any]) -> Record:
    status = values.get("status", "").casefold() or "ok"
    if status not in STATUSES:
        raise ConfigError(f"Line {line}: the status '{status}' is unknown. {suggest(status, STATUSES)}")
    if status == "ok" and "time" not in values:
        return Record({**values, "status": "skipped", "message": f"line {line} has no time"})
    if status == "ok" and not 0 < values["time"] < math.inf:
        raise ConfigError(f"Line {line}: the time must be above 0. Leave it empty if there is none.")
    return Record({**values, "status": status})
