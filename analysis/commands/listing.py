"""Sorting, cutting and printing a table of points."""

import argparse
from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from analysis.commands.arguments import names, positive
from analysis.output import print_table, say
from analysis.points import PointValues, axes_of, resolve_column, rows_of, varying_axes
from orchestrator.model.text import axis_cell, axis_text
from orchestrator.statistics.formatting import format_ratio, format_time, format_verdict
from orchestrator.store.schema import short_name

Cells = Mapping[str, Callable[[PointValues], str]]

_DEFAULT_LIMIT = 500
_NUMBERS = ("size", "threads", "ranks", "time", "rate", "points", "ok", "pairs")


class Footnotes:
    """Texts that are too long for a cell. Each is printed once, under the table."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def mark(self, text: str) -> str:
        return f"({self._numbers.setdefault(text, len(self._numbers) + 1)})"

    def print(self) -> None:
        for text, number in self._numbers.items():
            say(f"\n({number}) " + text.replace("\n", "\n    "))


def add_listing_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sort", metavar="COLUMNS", type=names, default=[], help="such as size,time")
    parser.add_argument("--descending", action="store_true", help="sort from the largest")
    add_limit_argument(parser)


def add_limit_argument(parser: argparse.ArgumentParser) -> None:
    text = f"the most rows to print (default: {_DEFAULT_LIMIT}, and all with --json)"
    parser.add_argument("--limit", metavar="N", type=positive, help=text)


def sorted_as_asked(frame: pd.DataFrame, args: argparse.Namespace) -> pd.DataFrame:
    columns = [resolve_column(name, frame.columns) for name in args.sort]
    return frame.sort_values(columns, ascending=not args.descending, kind="stable") if columns else frame


def time_cell(row: PointValues) -> str:
    return format_time(row["time"], row["time_lo"], row["time_hi"])


def ratio_cell(row: PointValues) -> str:
    return format_ratio(row["ratio"], row["ratio_lo"], row["ratio_hi"])


def verdict_cell(row: PointValues) -> str:
    return (
        format_verdict(row["verdict"], row["verdict_note"]) if row["status"] == "ok" else str(row["status"])
    )


def print_points(frame: pd.DataFrame, cells: Cells, limit: int | None, axes: Sequence[str] = ()) -> None:
    """Prints a table of points.

    `axes` are columns; by default, those that vary. The others are said once, above the table.
    """
    varying = axes or varying_axes(frame)
    rows = rows_of(frame, limit or _DEFAULT_LIMIT)
    if rows and (shared := _shared_coordinates(rows[0], varying)):
        say(shared)
    say()
    print_table(
        [*map(short_name, varying), *cells],
        ([*(axis_cell(row, a) for a in varying), *(cell(row) for cell in cells.values())] for row in rows),
        right=_NUMBERS,
    )
    if len(rows) < len(frame):
        say(f"{len(rows):,} of {len(frame):,} rows. Narrow them with --where, or raise --limit.")


def _shared_coordinates(row: PointValues, varying: Sequence[str]) -> str:
    unused = {"threads": "1", "ranks": "1", "size": "0"}
    texts = {axis: axis_text(row[axis]) for axis in axes_of(row) if axis not in varying}
    return ", ".join(
        f"{short_name(a)} {text}" for a, text in texts.items() if text not in ("", unused.get(a))
    )
