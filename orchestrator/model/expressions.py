"""Arithmetic in manifests and `where` rules, and placeholders in text."""

import ast
import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import simpleeval

from orchestrator.errors import ConfigError, suggest

_FUNCTIONS = {
    **{function.__name__: function for function in (math.ceil, math.floor, math.sqrt, math.log2)},
    "round": round,
    "min": min,
    "max": max,
    "abs": abs,
    "int": int,
}
_LARGEST_POWER_BITS = 1024
_PLACEHOLDER = re.compile(r"\{\{|\}\}|(?<!\$)\{([A-Za-z_(][^{}]*|\d+\s*[-+*/][^{}]*)\}")


def _power(base: Any, exponent: Any) -> Any:
    if abs(base) > 1 and exponent * math.log2(abs(base)) > _LARGEST_POWER_BITS:
        raise OverflowError("the power is too large")
    return base**exponent


class Expression:
    """Remembers its results, since a sweep asks for the same few over and over."""

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            self._tree = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError) as error:
            raise ConfigError(f"'{text}' is not an expression: {error.args[0]}") from None
        nodes = list(ast.walk(self._tree))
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
        operators = {**simpleeval.DEFAULT_OPERATORS, ast.Pow: _power}
        evaluator = simpleeval.EvalWithCompoundTypes(operators, dict(_FUNCTIONS), names)
        try:
            return evaluator.eval(self.text, previously_parsed=self._tree)
        except (simpleeval.InvalidExpression, ArithmeticError, LookupError, TypeError, ValueError) as error:
            where = ", ".join(f"{name}={value!r}" for name, value in names.items())
            raise ConfigError(f"'{self.text}' fails{where and ' at '}{where}: {error}") from None


expression = cache(Expression)


def evaluate(text: str, names: Mapping[str, Any]) -> Any:
    return expression(text)(names)


def fill(text: str, names: Mapping[str, Any]) -> str:
    """Replaces each `{expression}`. `{{` and `}}` are braces, and `${NAME}` is left alone."""
    if "{" not in text:
        return text
    return _PLACEHOLDER.sub(lambda m: str(evaluate(m[1], names)) if m[1] else m[0][0], text)


def placeholder_names(text: str) -> set[str]:
    return {name for m in _PLACEHOLDER.finditer(text) if m[1] for name in expression(m[1]).names}
