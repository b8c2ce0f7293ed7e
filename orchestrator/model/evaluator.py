"""Evaluates an expression's tree, and stops before a short expression builds a huge value."""

import ast
import re
from collections.abc import Callable, Mapping
from typing import Any

import simpleeval

from orchestrator.model.limits import MAX_TEXT

MAX_BITS = 4096
_LARGEST_STEP = 100 * MAX_TEXT
_WIDE_FIELD = re.compile(r"\d{5}|\*")
_COLLECTIONS = (list, tuple, set, dict)


class Evaluator(simpleeval.EvalWithCompoundTypes):  # type: ignore[misc]
    """Raises OverflowError for a value past the limits."""

    def __init__(
        self, operators: Mapping[type, Any], functions: Mapping[str, Any], names: Mapping[str, Any]
    ) -> None:
        guarded = {**operators, ast.Mult: _multiply, ast.Mod: _modulo}
        super().__init__(guarded, {**functions, "round": _round}, names)

    def _eval(self, node: ast.AST) -> Any:
        value = super()._eval(node)
        if isinstance(value, int):
            if value.bit_length() > MAX_BITS:
                raise OverflowError(f"a number is limited to {MAX_BITS:,} bits")
        else:
            _require_length(_length(value))
        return value

    def _eval_attribute(self, node: ast.Attribute) -> Any:
        found = super()._eval_attribute(node)
        return _bounded(found) if hasattr(found, "__self__") else found

    def _eval_formattedvalue(self, node: ast.FormattedValue) -> Any:
        if node.format_spec:
            _require_narrow(self._eval(node.format_spec))
        return super()._eval_formattedvalue(node)


def _length(value: Any) -> int:
    if isinstance(value, _COLLECTIONS):
        return 1 + sum(map(_length, value.items() if isinstance(value, dict) else value))
    return len(value) or 1 if isinstance(value, str | bytes) else 1


def _require_length(length: int, limit: int = MAX_TEXT) -> None:
    if length > limit:
        raise OverflowError(f"a text or list is limited to {MAX_TEXT:,} characters or items")


def _require_narrow(template: Any) -> None:
    if _WIDE_FIELD.search(str(template)):
        raise OverflowError("a format's width is limited to 4 digits")


def _multiply(left: Any, right: Any) -> Any:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, (str, bytes, *_COLLECTIONS)) and isinstance(times, int):
            _require_length(_length(repeated) * times, 2 * MAX_TEXT)
    return left * right


def _modulo(left: Any, right: Any) -> Any:
    if isinstance(left, str | bytes):
        for field in re.findall(r"%(?:\([^()]*\))?([^a-zA-Z%]*)", str(left)):
            _require_narrow(field)
        _require_length(str(left).count("%") * _length(right), _LARGEST_STEP)
    return left % right


def _round(number: Any, ndigits: int | None = None) -> Any:
    """Python would work out 10 to the power of any number of digits."""
    return round(number, ndigits and max(ndigits, -MAX_BITS))


def _bounded(method: Callable[..., Any]) -> Callable[..., Any]:
    """A method such as `replace` or `ljust` gives at most its owner's length times its largest argument."""

    def call(*arguments: Any, **named: Any) -> Any:
        sizes = (a if isinstance(a, int) else _length(a) for a in (*arguments, *named.values()))
        _require_length(_length(getattr(method, "__self__", "")) * max(sizes, default=1), _LARGEST_STEP)
        return method(*arguments, **named)

    return call
