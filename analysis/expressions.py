"""Users' expressions over a run's columns, evaluated on whole columns at once."""

import ast
import operator
from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Any

import numpy as np
import pandas as pd
import simpleeval
import xarray as xr

from analysis.points import point_columns, read_column, resolve_column
from orchestrator.errors import ConfigError


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, pd.Series) and value.dtype.kind == "O")


def _contains(item: Any, container: Any) -> Any:
    if isinstance(container, list | tuple):
        return reduce(np.logical_or, (_equal(item, member) for member in container), False)
    if isinstance(item, str) and isinstance(container, pd.Series) and _is_text(container):
        return container.str.contains(item, regex=False)
    raise TypeError("`in` takes a list, as in size in [1, 2], or text, as in '-O3' in flags")


def _equal(left: Any, right: Any) -> Any:
    if _is_text(left) != _is_text(right):
        raise TypeError("it compares text with a number")
    return left == right


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    """In floats, which neither wrap around nor grow without bound."""
    return lambda *values: function(*(np.asarray(value, dtype=float) for value in values))


_ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
}
_OPERATORS = {
    **{node: _numeric(function) for node, function in _ARITHMETIC.items()},
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: _equal,
    ast.NotEq: lambda left, right: np.logical_not(_equal(left, right)),
    ast.In: _contains,
    ast.NotIn: lambda item, container: np.logical_not(_contains(item, container)),
    ast.Not: lambda value: ~_truth(value),
}
_FUNCTIONS = {
    **{name: _numeric(getattr(np, name)) for name in "abs ceil floor isnan log log2 log10 sqrt".split()},  # noqa: SIM905
    "min": _numeric(lambda *values: reduce(np.minimum, values)),
    "max": _numeric(lambda *values: reduce(np.maximum, values)),
}


def _truth(value: Any) -> np.ndarray:
    """A 0-or-1 column counts as a condition; `size == 1 or 2` is a mistake."""
    array = np.asarray(value)
    if array.dtype != bool and not (array.dtype.kind == "i" and array.ndim and np.isin(array, (0, 1)).all()):
        raise TypeError("a condition is needed, such as size >= 1024 or kernel in ['add2d', 'conv2d']")
    return array.astype(bool)


def _evaluator(dataset: xr.Dataset) -> Any:
    """simpleeval, with `and`, `or` and chains of comparisons taken element by element."""

    @cache
    def column(name: str) -> Any:
        try:
            return read_column(dataset, resolve_column(name, point_columns(dataset)))
        except ConfigError as error:
            raise ValueError(f"if '{name}' is text, it needs quotes. {error}") from error

    def value(node: ast.expr) -> Any:
        return evaluator.eval("", previously_parsed=node)

    def combine(node: ast.BoolOp) -> Any:
        join = operator.and_ if isinstance(node.op, ast.And) else operator.or_
        return reduce(join, (_truth(value(part)) for part in node.values))

    def compare(node: ast.Compare) -> Any:
        sides = [value(side) for side in (node.left, *node.comparators)]
        links = zip(node.ops, sides, sides[1:], strict=False)
        return reduce(operator.and_, (np.asarray(evaluator.operators[type(op)](a, b)) for op, a, b in links))

    evaluator = simpleeval.SimpleEval(_OPERATORS, _FUNCTIONS)
    evaluator.nodes = {
        **{kind: evaluator.nodes[kind] for kind in (ast.Constant, ast.UnaryOp, ast.BinOp, ast.Call)},
        **dict.fromkeys((ast.List, ast.Tuple, ast.Set), lambda node: [value(item) for item in node.elts]),
        ast.Name: lambda node: column(node.id),
        ast.BoolOp: combine,
        ast.Compare: compare,
    }
    return value


def _evaluate(dataset: xr.Dataset, expression: str, convert: Callable[[Any], np.ndarray]) -> np.ndarray:
    try:
        tree = ast.parse(expression.strip(), mode="eval")
        with np.errstate(all="ignore"):
            return np.broadcast_to(convert(_evaluator(dataset)(tree.body)), dataset.sizes["point"])
    except SyntaxError as error:
        example = "size >= 1024 and flags == '-O2'"
        raise ConfigError(f"Cannot read `{expression}`: {error.msg}. An example: {example}") from error
    except (KeyError, simpleeval.OperatorNotDefined) as error:
        raise ConfigError(f"Cannot evaluate `{expression}`: it has an unsupported operator") from error
    except (simpleeval.InvalidExpression, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise ConfigError(f"Cannot evaluate `{expression}`: {error}") from error


def evaluate(dataset: xr.Dataset, expression: str) -> np.ndarray:
    """A float for each point, from arithmetic such as `M * N * K`."""
    return _evaluate(dataset, expression, lambda value: np.asarray(value, dtype=float))


def matching(dataset: xr.Dataset, conditions: Iterable[str]) -> np.ndarray:
    """For each point, whether it meets every condition."""
    masks = (_evaluate(dataset, condition, _truth) for condition in conditions)
    return reduce(operator.and_, masks, np.ones(dataset.sizes["point"], dtype=bool))
