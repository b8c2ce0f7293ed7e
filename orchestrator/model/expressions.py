"""The language of manifests, `where` rules and `--where`, and placeholders in text."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any

import simpleeval

from orchestrator.errors import ConfigError, suggest
from orchestrator.model.evaluator import Evaluator
from orchestrator.model.limits import shortened
from orchestrator.model.python_syntax import parse_expression

MAX_LENGTH = 10_000
MAX_DEPTH = 200

_FUNCTIONS = {
    **{function.__name__: function for function in (math.ceil, math.floor, math.sqrt, math.isnan)},
    **{function.__name__: function for function in (math.log, math.log2, math.log10)},
    "min": min,
    "max": max,
    "abs": abs,
    "int": int,
}
_LARGEST_POWER_BITS = 1024
_PLACEHOLDER = re.compile(r"\{\{|\}\}|(?<!\$)\{([A-Za-z_(][^{}]*|\d+\s*[-+*/][^{}]*)\}")


class UndefinedError(ConfigError):
    """An expression has no value for the values that it was given."""


def _power(base: Any, exponent: Any) -> Any:
    if abs(base) > 1 and exponent * math.log2(abs(base)) > _LARGEST_POWER_BITS:
        raise OverflowError("the power is too large")
    return base**exponent


def _read_like(value: Any, other: Any) -> Any:
    """Text as the number or date that it is compared with, since `env` holds even numbers as text."""
    if isinstance(value, str):
        with suppress(ValueError):
            if isinstance(other, int | float):
                return int(value) if value.isdecimal() else float(value)
            if isinstance(other, datetime):
                moment = datetime.fromisoformat(value)
                return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return value


def _comparison(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: holds(_read_like(left, right), _read_like(right, left))


def _contains(item: Any, container: Any) -> bool:
    if isinstance(container, list | tuple | set):
        return any(_OPERATORS[ast.Eq](item, member) for member in container)
    return item in container


_OPERATORS: dict[type, Callable[..., Any]] = {
    **simpleeval.DEFAULT_OPERATORS,
    ast.Pow: _power,
    ast.Eq: _comparison(operator.eq),
    ast.NotEq: _comparison(operator.ne),
    ast.Lt: _comparison(operator.lt),
    ast.LtE: _comparison(operator.le),
    ast.Gt: _comparison(operator.gt),
    ast.GtE: _comparison(operator.ge),
    ast.In: _contains,
    ast.NotIn: lambda item, container: not _contains(item, container),
}


class Expression:
    """A parsed expression. It remembers its results, since a sweep asks for the same few over and over."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = _parse(text)
        nodes = list(ast.walk(self.tree))
        if any(isinstance(node, ast.BitXor) for node in nodes):
            raise ConfigError(f"'{text}': write ** for a power, not ^")
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        self.names = tuple(sorted({n.id for n in nodes if isinstance(n, ast.Name) and n not in called}))
        self._results: dict[tuple[Any, ...], Any] = {}

    def __call__(self, names: Mapping[str, Any]) -> Any:
        try:
            values = tuple([names[name] for name in self.names])
        except KeyError as error:
            unknown = error.args[0]
            raise ConfigError(f"'{self.text}': unknown name '{unknown}'. {suggest(unknown, names)}") from None
        typed = (*values, *map(type, values))  # 2 == 2.0, but they fill a placeholder differently.
        if typed not in self._results:
            self._results[typed] = self._evaluate(dict(zip(self.names, values, strict=True)))
        return self._results[typed]

    def _evaluate(self, names: dict[str, Any]) -> Any:
        evaluator = Evaluator(_OPERATORS, _FUNCTIONS, names)
        try:
            return evaluator.eval(self.text, previously_parsed=self.tree)
        except (simpleeval.InvalidExpression, ArithmeticError, LookupError, TypeError, ValueError) as error:
            where = ", ".join(f"{name}={value!r}" for name, value in names.items())
            failure = ConfigError if isinstance(error, simpleeval.InvalidExpression) else UndefinedError
            raise failure(f"'{self.text}' fails{where and ' at '}{where}: {error}") from None


def _parse(text: str) -> ast.expr:
    quoted = f"'{shortened(text)}'"
    if len(text) > MAX_LENGTH:
        raise ConfigError(f"{quoted}: an expression is limited to {MAX_LENGTH:,} characters")
    too_deep = ConfigError(f"{quoted}: the limit is {MAX_DEPTH} nested operations, such as terms of a sum")
    try:
        tree = parse_expression(text.strip())
    except (SyntaxError, ValueError) as error:
        raise ConfigError(f"{quoted} is not an expression: {error.args[0]}{_equals_hint(text)}") from None
    except (RecursionError, MemoryError):  # The parser's own limits on depth.
        raise too_deep from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH + 1):
        level = [child for node in level for child in ast.iter_child_nodes(node) if child._fields]
        if not level:
            return tree
    raise too_deep


def _equals_hint(text: str) -> str:
    return ". To compare, write ==" if re.search(r"(?<![=!<>])=(?!=)", text) else ""


expression = cache(Expression)


def condition(text: str) -> Expression:
    """An expression that chooses points. `size == 256 or 512` would choose them all, and is refused."""
    parsed = expression(text)
    parts = [parsed.tree]
    while parts:
        match parts.pop():
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                parts.append(operand)
            case ast.BoolOp(values=values):
                parts += values
                for part in values:
                    if isinstance(part, ast.Constant) and not isinstance(part.value, bool):
                        raise ConfigError(
                            f"'{text}': {part.value!r} alone is no condition. For several values, "
                            "write size in [256, 512]"
                        )
    return parsed


def evaluate(text: str, names: Mapping[str, Any]) -> Any:
    return expression(text)(names)


def fill(text: str, names: Mapping[str, Any]) -> str:
    """Replaces each `{expression}`. `{{` and `}}` are braces, and `${NAME}` is left alone."""
    if "{" not in text:
        return text
    return _PLACEHOLDER.sub(lambda m: str(evaluate(m[1], names)) if m[1] else m[0][0], text)


def placeholder_names(text: str) -> set[str]:
    return {name for m in _PLACEHOLDER.finditer(text) if m[1] for name in expression(m[1]).names}
