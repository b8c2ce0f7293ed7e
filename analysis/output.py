"""Text, tables and JSON on the terminal. Stored text is never markup or a control sequence."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from orchestrator.errors import ConfigError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_UNLIMITED_WIDTH = 1_000_000


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def tally(counts: Mapping[Any, int]) -> str:
    """`12 ok, 1 wrong`."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[str] = ()) -> None:
    """Columns named in `right` are aligned right, and empty ones are left out. No cell is ever cut."""
    cells = list(rows)
    kept = [index for index in range(len(headers)) if any(row[index] for row in cells)]
    table = Table(box=None, pad_edge=False)
    for name in (headers[index] for index in kept):
        table.add_column(Text(printable(name)), justify="right" if name in right else "left", overflow="fold")
    for row in cells:
        table.add_row(*(Text(printable(row[index])) for index in kept))
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        print(line.rstrip())


def to_json(value: Any) -> str:
    """Strict JSON: NaN and infinities are null. Takes dataclasses, and NumPy and pandas values."""
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=_builtin)).decode()


def print_json(value: Any) -> None:
    print(to_json(value))


def _builtin(value: Any) -> Any:
    if hasattr(value, "isoformat"):
        return value.isoformat() if value == value else None  # NaT differs from itself.
    return value.tolist() if hasattr(value, "tolist") else str(value)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Makes the file's folder, and turns a failure to write into a message."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror or error}") from error
