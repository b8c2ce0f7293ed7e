"""Prints text, tables and JSON."""

import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.errors import ConfigError, StoreWarning
from orchestrator.model.text import printable, table_lines


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def warnings_as_lines() -> Iterator[None]:
    """Prints each warning about the store once, without Python's file and line."""
    shown: set[str] = set()
    show_other = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is not StoreWarning:
            show_other(message, category, *place, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            warn(f"warning: {message}")

    with warnings.catch_warnings(action="always", category=StoreWarning):
        warnings.showwarning = show
        yield


def tally(counts: Mapping[Any, int]) -> str:
    """Counts in words: `12 ok, 1 wrong`."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[str] = ()) -> None:
    """Prints a table, with the columns named in `right` aligned right."""
    numbers = [index for index, name in enumerate(headers) if name in right]
    for line in table_lines(list(rows), headers, right=numbers):
        print(line)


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
