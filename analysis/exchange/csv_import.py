"""A spreadsheet's CSV as records."""

import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from analysis.exchange import cells
from analysis.exchange.csv_layout import Header, Layout, read_layout
from analysis.exchange.csv_values import TIMES, cell_value, column_kind
from analysis.exchange.records import Imported, Record
from orchestrator.errors import ConfigError, suggest
from orchestrator.store.schema import STATUSES, is_axis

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
        kind = column_kind(name, list(column.values()), decimal)
        unit = _unit(header, layout, options) if name in TIMES else ""
        for line, cell in column.items():
            try:
                if (value := cell_value(cell, name, kind, decimal, unit)) is not None:
                    rows[line][name] = value
            except ValueError as error:
                raise ConfigError(f"Line {line}: {header.text} is '{cell}', which {error}.") from error
    if not (options.unit or _time_header(layout).unit or _has_units_in_cells(layout)):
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
    """The store's names for the columns, by position, and notes on them.

    A column of no known name is a param if it tells rows apart; else it is left out.
    """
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


def _time_cells(layout: Layout) -> list[tuple[str, str | None]]:
    """The number and unit of each cell of the time column."""
    position = layout.headers.index(_time_header(layout))
    return [cells.split_unit(row[position]) for row in layout.rows.values()]


def _has_units_in_cells(layout: Layout) -> bool:
    return any(unit for _, unit in _time_cells(layout))


def _decimal_mark(layout: Layout) -> str:
    times = [number for number, _ in _time_cells(layout)]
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
    return unit or options.unit or ("" if _has_units_in_cells(layout) else "s")


def _record(line: int, values: dict[str, Any]) -> Record:
    status = values.get("status", "").casefold() or "ok"
    if status not in STATUSES:
        raise ConfigError(f"Line {line}: the status '{status}' is unknown. {suggest(status, STATUSES)}")
    if status == "ok" and "time" not in values:
        return Record({**values, "status": "skipped", "message": f"line {line} has no time"})
    if status == "ok" and not 0 < values["time"] < math.inf:
        raise ConfigError(f"Line {line}: the time must be above 0. Leave it empty if there is none.")
    return Record({**values, "status": status})
