"""Text and tables for the terminal. Stored text is never markup or a control sequence."""

import math
import re
import sys
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def printable(text: str) -> str:
    """The text with every character escaped that could steer a terminal or hide from the reader."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text.expandtabs())


def axis_text(value: Any) -> str:
    """A coordinate as the user wrote it: 16, not 16.0. Empty if it is missing."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


def axis_cell(coordinates: Mapping[str, Any], axis: str) -> str:
    """A coordinate in a table. An empty flag set is a choice, and is shown, where flags apply."""
    takes_flags = axis == "flags" and coordinates.get("toolchain") != "python"
    return axis_text(coordinates.get(axis)) or ("(none)" if takes_flags else "")


def table_lines(
    rows: Sequence[Sequence[str]],
    headers: Sequence[str] = (),
    *,
    right: Collection[int] = (),
    styles: Sequence[str] = (),
) -> list[str]:
    """Lays out a table for the standard output. `right` holds column numbers, and `styles` one for each row.

    Empty columns are left out. No cell is ever cut: a terminal folds it, and a pipe gets it on one line.
    """
    kept = [index for index, column in enumerate(zip(*rows, strict=True)) if any(column)]
    if not kept:
        return []
    cells = [[printable(row[index]) for index in kept] for row in ([headers, *rows] if headers else rows)]
    is_right = [index in right for index in kept]
    return (
        _folded(cells, is_right, bool(headers), styles) if sys.stdout.isatty() else _padded(cells, is_right)
    )


def _padded(rows: Sequence[Sequence[str]], is_right: Sequence[bool]) -> list[str]:
    """Without rich, which would take longer over a quick sweep's table than its points take to measure."""
    lines = [line for row in rows for line in zip_longest(*(cell.split("\n") for cell in row), fillvalue="")]
    columns = []
    for texts, is_number in zip(zip(*lines, strict=True), is_right, strict=True):
        widths = list(map(_width, texts))
        widest = max(widths)
        gaps = (" " * (widest - width) for width in widths)
        columns.append(
            [gap + text if is_number else text + gap for text, gap in zip(texts, gaps, strict=True)]
        )
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def _folded(
    rows: Sequence[Sequence[str]], is_right: Sequence[bool], has_headers: bool, styles: Sequence[str]
) -> list[str]:
    from rich.console import Console  # Slow to import, and most starts print no table.
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, show_header=has_headers, row_styles=styles)
    for header, is_number in zip(rows[0], is_right, strict=True):
        table.add_column(
            Text(header * has_headers), justify="right" if is_number else "left", overflow="fold"
        )
    for row in rows[has_headers:]:
        table.add_row(*map(Text, row))
    console = Console(force_terminal=True, force_jupyter=False)
    with console.capture() as captured:
        console.print(table)
    return [line.rstrip() for line in captured.get().splitlines()]
