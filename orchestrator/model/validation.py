"""Plain data into frozen dataclasses, with errors that name the key."""

import dataclasses
import math
import re
import types
import typing
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, TypeVar

import msgspec

from orchestrator.errors import ConfigError, suggest

T = TypeVar("T")

Scalar = int | float | str
Key = tuple[str, ...]

_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*|(?=\.\d))(\.\d*)?([eE][-+]?\d+)?")


class BadValueError(ConfigError):
    """A mistake at a key. The caller that knows the file adds it to the message."""

    def __init__(self, key: Key, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{'.'.join(self.key)}: {self.problem}" if self.key else self.problem


def require(condition: object, key: str, problem: str) -> None:
    if not condition:
        raise BadValueError(tuple(filter(None, key.split("."))), problem)


def parse(wanted: type[T], data: Any, key: Key = ()) -> T:
    """A single value stands for a list of one, and a null for a key that was left out."""
    return typing.cast(T, _convert(wanted, data, key))


def scalar(value: Any) -> Scalar:
    """Text that spells a number is that number."""
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    if isinstance(value, bool) or value in ("true", "false"):
        return int(value in (True, "true"))
    return typing.cast(Scalar, value)


def _convert(wanted: Any, data: Any, key: Key) -> Any:
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if wanted is Any:
        return data
    if origin in (types.UnionType, typing.Union) and wanted != Scalar:
        return _convert(_alternative(arguments, data), data, key)
    if origin is tuple:
        items = data if isinstance(data, list | tuple) else [data]
        if not items:
            raise BadValueError(key, "the list is empty; give a value or leave the key out")
        return tuple(_convert(arguments[0], item, key) for item in items)
    if not _takes_mapping(wanted):
        return _leaf(wanted, data, key)
    if not isinstance(data, Mapping):
        raise BadValueError(key, f"expected a mapping of names to values, got {data!r}")
    given = {str(name): value for name, value in data.items() if value is not None}
    if origin is Mapping:
        return {name: _convert(arguments[1], value, (*key, name)) for name, value in given.items()}
    return _record(wanted, given, key)


def _takes_mapping(wanted: Any) -> bool:
    return typing.get_origin(wanted) is Mapping or dataclasses.is_dataclass(wanted)


def _alternative(options: tuple[Any, ...], data: Any) -> Any:
    """The member of a union that has the data's shape."""
    options = tuple(option for option in options if option is not types.NoneType)
    fitting = [option for option in options if _takes_mapping(option) == isinstance(data, Mapping)]
    return Scalar if set(fitting) == {int, float, str} else (fitting or options)[0]


_field_types = cache(typing.get_type_hints)


def _record(wanted: Any, given: Mapping[str, Any], key: Key) -> Any:
    field_types = _field_types(wanted)
    for name in sorted(given.keys() - field_types.keys()):
        raise BadValueError((*key, name), f"unknown key. {suggest(name, field_types)}")
    for field in dataclasses.fields(wanted):
        if field.name not in given and field.default is field.default_factory is dataclasses.MISSING:
            raise BadValueError((*key, field.name), "this key is required")
    values = {name: _convert(field_types[name], value, (*key, name)) for name, value in given.items()}
    try:
        return wanted(**values)
    except BadValueError as error:
        raise BadValueError((*key, *error.key), error.problem) from None


def _leaf(wanted: Any, data: Any, key: Key) -> Any:
    if data is None:
        raise BadValueError(key, 'an entry is empty; write "" for empty text')
    if isinstance(data, Mapping | list | tuple):
        raise BadValueError(key, f"expected one value, got {data!r}; text with braces or ': ' needs quotes")
    if wanted is str:
        return str(data).lower() if isinstance(data, bool) else str(data)
    if typing.get_origin(wanted) is Literal:
        if data not in typing.get_args(wanted):
            raise BadValueError(key, f"unknown value '{data}'. {suggest(str(data), typing.get_args(wanted))}")
        return data
    try:
        value = scalar(data) if wanted == Scalar else msgspec.convert(data, wanted, strict=False)
    except msgspec.ValidationError:
        noun = {int: "a whole number", float: "a number", bool: "true or false"}[wanted]
        raise BadValueError(key, f"expected {noun}, got {data!r}") from None
    if isinstance(value, float) and not math.isfinite(value):
        raise BadValueError(key, f"expected a finite number, got {data!r}")
    return value
