"""A column of an import, held so that work is done once for each distinct value and not for each row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Coded:
    """Row `i` holds `values[codes[i]]`, and None stands for a missing value."""

    codes: np.ndarray
    values: Sequence[Any]

    @classmethod
    def of(cls, items: Iterable[Any]) -> "Coded":
        coder = Coder()
        coder.add(items)
        return coder.finish()

    @classmethod
    def constant(cls, value: Any, length: int) -> "Coded":
        return cls(np.zeros(length, np.int32), [value])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Any:
        return self.values[self.codes[row]]

    def map(self, function: Callable[[Any], Any]) -> "Coded":
        return Coded(self.codes, list(map(function, self.values)))

    def filled(self, default: Any) -> "Coded":
        return Coded(self.codes, [default if value is None else value for value in self.values])

    def take(self, rows: np.ndarray) -> "Coded":
        return Coded(self.codes[rows], self.values)

    def replaced(self, rows: np.ndarray, values: Sequence[Any]) -> "Coded":
        codes = self.codes.copy()
        codes[rows] = len(self.values) + np.arange(len(rows))
        return Coded(codes, [*self.values, *values])

    def without_last(self) -> "Coded":
        """For a column as a `Coder` made it."""
        codes = self.codes[:-1]
        return Coded(codes, self.values[: codes.max(initial=-1) + 1])

    def merged(self) -> "Coded":
        """The same column, in which equal values have one code."""
        distinct = Coded.of(self.values)
        return Coded(distinct.codes[self.codes], distinct.values)

    def array(self, dtype: Any = object) -> np.ndarray:
        return np.asarray(np.array(self.values, dtype)[self.codes])

    def first_row(self, test: Callable[[Any], Any]) -> int | None:
        """The first whose value passes the test."""
        return first_true(self.map(test).array(bool))


class Coder:
    """Makes a column piece by piece. Its values are distinct, and in the order in which they first came."""

    def __init__(self) -> None:
        self._code_of: dict[Any, int] = defaultdict(count().__next__)
        self._pieces = [np.zeros(0, np.int32)]

    def add(self, items: Iterable[Any]) -> None:
        self._pieces.append(np.fromiter(map(self._code_of.__getitem__, items), np.int32))

    def finish(self) -> Coded:
        return Coded(np.concatenate(self._pieces), list(self._code_of))


def first_true(mask: np.ndarray) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def refined(groups: np.ndarray, column: Coded) -> np.ndarray:
    """Splits groups of rows, which are numbered from 0 without gaps, by the codes of a column."""
    if len(column.values) < 2:
        return groups
    return np.unique(groups * len(column.values) + column.codes, return_inverse=True)[1]
