"""The product's expression language, applied to a run's columns.

`orchestrator.model.expressions` defines the language, and evaluates it once for each distinct set of values.
Plain arithmetic takes a short cut over whole columns, since a million times are all distinct.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from analysis.points import point_columns, read_column, resolve_column
from orchestrator.errors import ConfigError
from orchestrator.model.expressions import Expression, UndefinedError, condition, expression

_OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
}
_COMPARISONS: Mapping[type, Callable[..., Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_OF_ONE = {f.__name__: f for f in (np.ceil, np.floor, np.isnan, np.log, np.log2, np.log10, np.sqrt)} | {
    "abs": np.abs
}
_OF_SEVERAL = {"min": np.minimum, "max": np.maximum}


def evaluate(dataset: xr.Dataset, text: str) -> np.ndarray:
    """A float for each point, from arithmetic such as `M * N * K`."""
    parsed = expression(text)
    try:
        return _values(parsed.tree, _columns(dataset, parsed)).astype(float)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"'{text}' is not a number at every point: {error}") from error


def matching(dataset: xr.Dataset, conditions: Iterable[str]) -> np.ndarray:
    """For each point, whether it meets every condition."""
    masks = (_holds(parsed.tree, _columns(dataset, parsed)) for parsed in map(condition, conditions))
    return reduce(operator.and_, masks, np.ones(dataset.sizes["point"], dtype=bool))


def _columns(dataset: xr.Dataset, parsed: Expression) -> pd.DataFrame:
    """The columns that an expression names, under those names."""
    columns = {}
    for name in parsed.names:
        try:
            columns[name] = read_column(dataset, resolve_column(name, point_columns(dataset)))
        except ConfigError as error:
            raise ConfigError(f"'{parsed.text}': if '{name}' is text, it needs quotes. {error}") from error
    return pd.DataFrame(columns, index=range(dataset.sizes["point"]))


def _holds(node: ast.expr, rows: pd.DataFrame) -> np.ndarray:
    """For each row, whether this is true. Each part of an `and` or `or` sees only the undecided rows."""
    if isinstance(node, ast.BoolOp):
        goes_on = isinstance(node.op, ast.And)
        undecided = np.ones(len(rows), dtype=bool)
        for part in node.values:
            undecided[undecided] = _holds(part, rows[undecided]) == goes_on
        return undecided if goes_on else ~undecided
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return ~_holds(node.operand, rows)
    values = _values(node, rows)
    return np.asarray(values.astype(bool) & pd.notna(values))


def _values(node: ast.expr, rows: pd.DataFrame) -> np.ndarray:
    with np.errstate(all="ignore"):
        numbers = _over_columns(node, rows)
    return _one_by_one(node, rows) if numbers is None else np.broadcast_to(numbers, len(rows))


def _over_columns(node: ast.expr, rows: pd.DataFrame) -> Any:
    """Plain arithmetic in floats, which neither wrap around nor grow without bound. None for the rest."""

    def applied(function: Callable[..., Any], *parts: ast.expr) -> Any:
        values = [_over_columns(part, rows) for part in parts]
        return None if any(v is None for v in values) else function(*(np.asarray(v, float) for v in values))

    match node:
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e308:
            return number
        case ast.Name(id=name) if rows[name].dtype.kind in "if":
            return rows[name].to_numpy()
        case ast.UnaryOp(op=op) if type(op) in _OPERATORS:
            return applied(_OPERATORS[type(op)], node.operand)
        case ast.BinOp(op=op) if type(op) in _OPERATORS:
            return applied(_OPERATORS[type(op)], node.left, node.right)
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in _OF_ONE:
            return applied(_OF_ONE[name], argument)
        case ast.Call(func=ast.Name(id=name), args=[_, _, *_], keywords=[]) if name in _OF_SEVERAL:
            return applied(lambda *values: reduce(_OF_SEVERAL[name], values), *node.args)
        case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
            return applied(lambda *sides: _chained(ops, sides), node.left, *node.comparators)
    return None


def _chained(ops: list[ast.cmpop], sides: tuple[np.ndarray, ...]) -> Any:
    links = zip(ops, sides, sides[1:], strict=False)
    return reduce(operator.and_, (_COMPARISONS[type(op)](left, right) for op, left, right in links))


def _one_by_one(node: ast.expr, rows: pd.DataFrame) -> np.ndarray:
    parsed = Expression(ast.unparse(node))
    named = rows[list(parsed.names)]
    groups = (
        named.groupby(list(named), sort=False, dropna=False).ngroup() if parsed.names else [0] * len(rows)
    )
    _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
    columns = {name: list(map(_as_written, named[name].iloc[first].tolist())) for name in parsed.names}
    found = (_value(parsed, {name: own[i] for name, own in columns.items()}) for i in range(len(first)))
    return np.fromiter(found, dtype=object, count=len(first))[codes]


def _as_written(value: Any) -> Any:
    """A stored value as a sweep would see it: 16, not 16.0."""
    if value is pd.NaT:
        return math.nan
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _value(parsed: Expression, names: Mapping[str, Any]) -> Any:
    """The value at one point, which is missing if it fails for lack of one of its inputs."""
    try:
        return parsed(names)
    except UndefinedError:
        if any(value == "" or value != value for value in names.values()):
            return math.nan
        raise
